// jostled's command line, read and checked.
#pragma once

#include "base/options.h"
#include "server/daemon/origins.h"
#include "server/daemon/redis_url.h"

typedef struct {
    Arguments arguments;                            // `words` are the scenes
    const char *token, *password, *identity_secret; // NULL if not given
    Address listen, http;
    bool has_http;
    Origins origins;
    char *www; // the folder's real path, or NULL
    uint32_t threads;
    size_t memory_limit;

    bool has_cluster;
    RedisUrl redis;
    const char *prefix;
    Address advertised;
} Settings;

// Call settings_free afterwards either way.
bool settings_read(Settings *settings, int count, char **values, Error *error);
void settings_free(Settings *settings);
void settings_print_help(void);

static inline const char *setting(const Settings *settings, const char *name) {
    return argument(&settings->arguments, name);
}
