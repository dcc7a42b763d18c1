// Walls, and the segments that they and the world's edges are turned into for the step.
#pragma once

#include "physics/state.h"

// Builds the segments and their index again, if the walls have changed.
void walls_refresh(World *world);
void walls_free(World *world);

// Whether the closest point is an end of the segment that a joined segment covers, and so no
// corner.
bool segment_end_is_covered(const World *world, uint32_t segment, ClosestPoint closest, Vec point,
                            Filter filter);

// The position of the segment that has this key in the contact caches.
uint32_t segment_with_key(const World *world, uint32_t key);

// Whether a wall that `filter` collides with lies between two points.
bool walls_between(World *world, Vec from, Vec to, Filter filter);

// Returns `to`, unless rounding would take the mover's centre through a wall on the way there. Then
// it returns where the mover is.
static inline Vec mover_leg_end(World *world, uint32_t mover, Vec to) {
    const Body *body = &world->bodies[mover];
    return body->flags & BODY_AT_WALL &&
                   walls_between(world, body->at, to, world->colliders[mover].filter)
               ? body->at
               : to;
}
