// Identities: JSON Web Tokens that are signed with HS256, and whose `sub` is the user.
#pragma once

#include "proto/schema/command.h"

enum { MAX_IDENTITY_BYTES = 4096 };

// The caller frees it. It never expires.
char *identity_issue(const char *key, const char *user);

// `now` is in seconds since 1970. Every refusal starts with "identity:", by which a client knows
// to drop one that it has kept.
bool identity_verify(const char *key, const json_t *token, double now, User user, Error *error);
