// An impact in full: of shapes, of linked movers, or of several movers at once.
#pragma once

#include "physics/state.h"

// Resolves it, and lists in `world->struck` the movers that have new legs.
void rigid_impact_resolve(World *world, Pair pair, float time);
