// The links that are solved by iteration along with the contacts: their way into the solver, and
// out again.
#pragma once

#include "physics/state.h"

// Of the iterated linkages, those of substepped movers or the others.
void iterated_links_load(World *world, bool substepped);
void iterated_links_store(World *world);
