// Limits the rate of something. The bucket fills at `rate` tokens a second, up to `burst`. It may
// be overdrawn, and then takes longer to fill. A zeroed one is full.
#pragma once

#include <stdbool.h>

#include "base/clock.h"

typedef struct {
    double debt; // tokens short of full
    Micros updated;
} TokenBucket;

static inline double token_bucket_left(TokenBucket *bucket, Micros now, double rate, double burst) {
    double debt = bucket->debt - rate * to_seconds(now - bucket->updated);
    *bucket = (TokenBucket){debt > 0 ? debt : 0, now};
    return burst - bucket->debt;
}

// Takes one token. Returns false, and takes nothing, if there is none.
static inline bool token_bucket_take(TokenBucket *bucket, Micros now, double rate, double burst) {
    if (token_bucket_left(bucket, now, rate, burst) < 1)
        return false;
    bucket->debt++;
    return true;
}
