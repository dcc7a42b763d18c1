// The movers' stances of this tick.
#pragma once

#include "physics/state.h"

// Works out those of the rigid bodies that are awake.
void stances_build(World *world);

// A plain disc's is worked out when it is first needed.
void stance_build(World *world, uint32_t mover);

static inline const Stance *stance_of(World *world, uint32_t mover) {
    if (!(world->bodies[mover].flags & BODY_HAS_STANCE))
        stance_build(world, mover);
    return &world->stances.items[mover];
}

// That of a wall, an edge or an anchor.
#define STILL_STANCE .cos = 1, .scale = 1, .extent = ABSENT, .flags = BODY_FIXED

static inline FloatVec stance_rotate(const Stance *stance, FloatVec v) {
    return (FloatVec){stance->cos * v.x - stance->sin * v.y, stance->sin * v.x + stance->cos * v.y};
}

static inline FloatVec stance_unrotate(const Stance *stance, FloatVec v) {
    return (FloatVec){stance->cos * v.x + stance->sin * v.y, stance->cos * v.y - stance->sin * v.x};
}
