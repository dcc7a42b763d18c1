#pragma once

#include <stdio.h>

#include "server/room/players.h"
#include "server/service/service.h"

static inline void make_secret(const Host *host, ResumeSecret secret) {
    uint8_t bytes[SECRET_DIGITS / 2];
    host->random(host->context, bytes, sizeof bytes);
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(secret + 2 * i, 3, "%02x", bytes[i]);
}

// 256 bits, as HS256 wants.
static inline void make_key(const Host *host, Secret key) {
    make_secret(host, key);
    make_secret(host, key + SECRET_DIGITS);
}
