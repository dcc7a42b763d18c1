// When two rigid bodies strike, on their present legs.
#pragma once

#include "physics/pieces.h"

// The first time from `start` to `end` at which they strike, or sink too far into each other, or at
// which a sensor is touched. NEVER if there is none. Where the search is too long, it is the time
// up to which they are known to be clear.
double time_of_impact(World *world, Pair pair, double start, double end);

// The true velocity of a side of a pair.
Twist side_twist_at(const World *world, uint32_t side, double time);
