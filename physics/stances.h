// The movers' stances of this tick. Each is worked out when it is first needed, which must be
// before the solver changes that mover's path.
#pragma once

#include "physics/state.h"

void stances_begin(World *world);
void stance_build(World *world, uint32_t mover);

static inline const Stance *stance_of(World *world, uint32_t mover) {
    if (!(world->bodies[mover].flags & BODY_HAS_STANCE))
        stance_build(world, mover);
    return &world->stances.items[mover];
}

static inline FloatVec stance_rotate(const Stance *stance, FloatVec v) {
    return (FloatVec){stance->cos * v.x - stance->sin * v.y, stance->sin * v.x + stance->cos * v.y};
}

static inline FloatVec stance_unrotate(const Stance *stance, FloatVec v) {
    return (FloatVec){stance->cos * v.x + stance->sin * v.y, stance->cos * v.y - stance->sin * v.x};
}

// What walls and anchors have.
extern const Stance still_stance;
