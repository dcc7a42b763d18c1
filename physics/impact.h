// One impact, resolved at its own moment within a tick.
#pragma once

#include "physics/contact_geometry.h"

// Whether two plain discs that meet so need an impact, rather than simply come to rest.
bool impact_is_needed(const World *world, const ContactGeometry *contact, double time);

// For two plain discs, or one and a segment, that strike nothing else. It brings the movers to
// `time`, lets them strike, and gives each a new leg. The pair is in the order of pair_by_owner.
void impact_resolve(World *world, Pair pair, float time);
