// The narrow phase.
#pragma once

#include "physics/solver.h"

// Gives each pair from the broad phase to the solver if the two rest on each other, and otherwise
// to the sweep.
void contacts_collect(World *world);

// While links are awake, the discs' contacts are staged. This gives the solver those of substepped
// movers, or the others.
void contacts_load(World *world, bool substepped);

// Gives the caches their impulses, and reports the contacts that have begun.
void contacts_store(World *world, ContactBatch *batches, uint32_t count);
