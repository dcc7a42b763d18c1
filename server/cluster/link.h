// The connection to Redis, so that tests can supply one that fails.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

typedef enum { CALL_PENDING, CALL_ANSWERED, CALL_FAILED } CallState;

// Arguments and replies are strings, each sized.
typedef struct RedisLink {
    // Runs the script, and connects first if need be. The last call must have ended. Once this one
    // has, service_work must be called.
    void (*call)(struct RedisLink *link, const Buffer *arguments);
    // Appends the reply if there is one. A call that has failed may have run, or may yet.
    CallState (*take)(struct RedisLink *link, Buffer *reply, Error *error);
} RedisLink;

// The script. Its one key is the prefix of all the keys that it uses.
const char *cluster_script(void);
