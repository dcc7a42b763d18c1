// The arrays of movers. Here `mover` is a position in them, not an id.
#pragma once

#include "physics/state.h"

BodyDef mover_definition(const World *world, uint32_t mover);

// Marks it as removed. Its links are left for links_drop, and its place for movers_compact.
void mover_remove(World *world, uint32_t mover);

// Counts a tick off each lifetime, and removes the movers that have none left.
void movers_age(World *world);

// Closes the gaps that removed movers have left, which changes the others' positions.
void movers_compact(World *world);
void movers_free(World *world);
