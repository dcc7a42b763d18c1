// Continuous collision detection.
#pragma once

#include "physics/world.h"

// Resolves the tick's impacts in the order of their times.
void sweep(World *world);
