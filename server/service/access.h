// The admin token and the password.
#pragma once

#include "proto/schema/command.h"
#include "server/service/connections.h"

typedef struct {
    Secret token, password;
    bool token_was_chosen;
    TokenBucket token_guesses, password_guesses;
} Access;

// Whether the connection may give this command. It sets `*is_admin` if it has the admin right.
bool access_check(Access *access, Connection *connection, const Route *route,
                  const Command *command, Micros now, bool *is_admin, Error *error);

// Whether someone who gives this secret, which may be empty, gets past the password.
bool access_admits(Access *access, const char *secret, Micros now);
