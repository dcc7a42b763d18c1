// One impact, resolved at its own moment within a tick.
#pragma once

#include "physics/contact_geometry.h"

// Whether two sides that meet so would bounce, rather than come to rest against each other.
bool impact_would_bounce(const World *world, const ContactGeometry *contact, double time);

// Brings the movers to `time`, lets them strike, and gives each a new leg. The pair is in the
// order of pair_by_owner.
void impact_resolve(World *world, Pair pair, float time);

// Holds a mover where it is for the rest of the tick. It keeps its velocity.
void impact_halt(World *world, uint32_t mover);
