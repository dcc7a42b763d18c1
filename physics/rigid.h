// A mover's Rigid, and how it turns when it touches nothing.
#pragma once

#include "physics/state.h"

// Makes it a rigid body, if it is not one already. It stays one.
Rigid *rigid_of(World *world, uint32_t mover);

// Brings its Rigid up to date with its parameters, and gives it this shape, which may be NULL.
void rigid_define(World *world, uint32_t mover, Compound *shape);

// The angular deceleration that the floor's friction gives it, for each m/s² that it gives a slide.
double mover_floor_lever(const World *world, uint32_t mover);

// Gives it its turn for the tick, under its torque and the medium.
void rigid_plan_turn(World *world, uint32_t mover);

// Ends the tick's turn, and returns the greatest speed that its rim had.
double rigid_finish_turn(World *world, uint32_t mover);

// The box that it covers, about its centre.
Box mover_extents(const World *world, uint32_t mover);
