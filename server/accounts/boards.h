// Scores and ranks.
#pragma once

#include "server/accounts/statements.h"

// UNSET if the user has none on that board.
double boards_score(Database *database, const char *board, const char *user);
// `old` is what boards_score gave.
void boards_put(Database *database, const AccountRequest *tally, double old, double score);
// {rows, you}
json_t *boards_read(Database *database, const AccountRequest *request);
