// Where Redis is: redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE].
#pragma once

#include "base/address.h"

typedef struct {
    Address address;
    char user[128], password[512]; // may be empty
    char database[8];
} RedisUrl;

// An error never repeats the text, which may hold a password.
bool redis_url_parse(const char *text, RedisUrl *url, Error *error);

// Overwrites the part before the host, so that the list of processes does not show it.
void redis_url_conceal(char *text);
