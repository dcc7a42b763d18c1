#pragma once

#include <stdio.h>

#include "server/room/players.h"
#include "server/service/service.h"

static inline void make_secret(const Host *host, ResumeSecret secret) {
    uint8_t bytes[sizeof(ResumeSecret) / 2];
    host->random(host->context, bytes, sizeof bytes);
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(secret + 2 * i, 3, "%02x", bytes[i]);
}
