// --find-limit: runs with more and more bots, until one fails.
#pragma once

#include "client/load/run.h"

// Returns the largest run that held or, if none did, the smallest. `*summary` is that run's, with
// the `limit` added; or NULL, if the first never began.
Run *limit_find(Plan *plan, json_t **summary);
