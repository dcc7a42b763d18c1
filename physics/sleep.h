// Movers at rest leave the step until something comes near them.
#pragma once

#include "physics/state.h"

void sleep_wake(World *world, uint32_t mover);

// Wakes a mover that is about to be changed or removed, and at the next step whatever lies on it.
void sleep_disturb(World *world, uint32_t mover);

// Wakes the sleepers within `reach`, and the next of the movers that are linked to this one.
void sleep_wake_neighbours(World *world, uint32_t mover, Circle reach);

// Puts World.awake in rising order again.
void sleep_order_awake(World *world);

void sleep_begin_tick(World *world);
void sleep_end_tick(World *world);
