// Islands that have links, and keeping their energy and momentum.
#pragma once

#include "physics/state.h"

// Gives BODY_SUBSTEPPED to the movers that are awake and linked, and to those that rest on them.
void islands_mark(World *world);

// Sorts the substep's bodies into islands, and takes their totals.
void islands_begin(World *world);

// At the end of a substep, takes out the energy that the integration made, and gives back what it
// lost where nothing may lose any.
void islands_conserve(World *world);
