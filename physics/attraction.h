// Movers that attract the others.
#pragma once

#include "physics/state.h"

// The acceleration that the attractors give a mover in this tick.
Vec attraction_on(const World *world, uint32_t mover);

// Has the movers that are awake work out their forces again, and wakes the rest if an attractor
// moves.
void attraction_begin_tick(World *world);
