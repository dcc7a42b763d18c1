// The links that are solved by iteration along with the contacts: their way into the solver, and
// out again.
#pragma once

#include "physics/state.h"

// Of the iterated linkages, those of substepped movers or the others.
void iterated_links_load(World *world, bool substepped);

// A small mover between long arms would spin too fast for a substep, so here it turns as a larger
// one does. Call it once the solver has its bodies.
void iterated_links_steady_spins(World *world);

void iterated_links_store(World *world);
