// Seeded random numbers (SplitMix64), the same on every machine. Not for secrets.
#pragma once

#include <stdint.h>

#include "base/vec.h"

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static inline double random_between(Random *random, double low, double high) {
    return low + (high - low) * ((double)(random_next(random) >> 11) * 0x1p-53);
}

static inline uint32_t random_below(Random *random, uint32_t bound) {
    return (uint32_t)((random_next(random) >> 32) * bound >> 32);
}

static inline Vec random_in_box(Random *random, Box box) {
    double x = random_between(random, box.low.x, box.high.x);
    return (Vec){x, random_between(random, box.low.y, box.high.y)};
}

// A point in the unit disc. Rejection needs no sine, whose last bit differs between C libraries.
static inline Vec random_in_disc(Random *random) {
    for (;;) {
        Vec point = random_in_box(random, (Box){{-1, -1}, {1, 1}});
        if (vec_length2(point) <= 1 && !vec_is_zero(point))
            return point;
    }
}
