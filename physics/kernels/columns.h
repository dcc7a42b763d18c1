// What the solver's kernels share: walking through batches, and a little arithmetic on lanes.
#pragma once

#include <stddef.h>

#include "physics/kernels/lanes.h"

#define EACH_LANE(batch, batches, count)                                                           \
    for (__typeof__(*(batches)) *batch = (batches); batch < (batches) + (count); batch++)          \
        for (uint32_t lane = 0; lane < BATCH_WIDTH; lane += LANES)

#define GET(column) lanes_load((column) + lane)
#define PUT(column, value) lanes_store((column) + lane, value)

// Keeps divisions by a speed or a mass finite, without a branch.
#define TINY lanes_of(1e-15F)

static const uint32_t in_order[BATCH_WIDTH] = {0, 1, 2, 3, 4, 5, 6, 7};

INLINE Lanes length_of(Lanes x, Lanes y) {
    return lanes_sqrt(x * x + y * y);
}

// Holds a value between −limit and limit.
INLINE Lanes within(Lanes value, Lanes limit) {
    return lanes_min(lanes_max(value, -limit), limit);
}

INLINE void apply_impulse(BodyLanes *a, BodyLanes *b, Lanes impulse_x, Lanes impulse_y) {
    a->x -= impulse_x * a->inverse_mass;
    a->y -= impulse_y * a->inverse_mass;
    b->x += impulse_x * b->inverse_mass;
    b->y += impulse_y * b->inverse_mass;
}
