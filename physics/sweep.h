// Continuous collision detection.
#pragma once

#include "physics/world.h"

// Predicts the impacts of the movers that are not substepped.
void sweep_begin(World *world);

// Resolves the impacts up to `world->horizon`, in the order of their times.
void sweep_to_horizon(World *world);

// The same, having predicted those of the substepped movers on their new legs.
void sweep_substep(World *world);
