// The shares of time that the service and the rooms both keep to.
#pragma once

#include "base/token_bucket.h"

// How long a job usually runs before the others have their turn.
#define SLICE (3 * MILLISECOND)

// A connection's, in microseconds.
enum { WORK_A_SECOND = 200000, WORK_BURST = 30000 };

// A message costs its measured time, or an estimate from its bytes if that is more.
enum { COST_OF_MESSAGE = 25, BYTES_PER_MICROSECOND = 16 };

// What is left of a share. It is below 0 once that is overdrawn.
static inline double share_left(TokenBucket *work, Micros now) {
    return token_bucket_left(work, now, WORK_A_SECOND, WORK_BURST);
}
