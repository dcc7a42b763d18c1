// Copies movers into the solver's bodies, and their results back.
#pragma once

#include "physics/state.h"

// Without forces, the caller applies them, and must call solver_forget_body for each mover.
void solver_bodies_load(World *world, bool with_forces);

// Gives the movers their paths and end velocities for the tick.
void solver_bodies_store(World *world);

// Puts a body's change of velocity over the tick down to its causes.
void solver_store_changes(World *world, uint32_t index, Twist change);
