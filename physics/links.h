// The list of links, and which movers they tie together. substeps.c solves them.
#pragma once

#include "physics/state.h"

// Finds the links' movers and linkages again, if movers or links have changed.
void links_refresh(World *world);

// Removes the links of the mover with this id. At the end of a step, 0 stands for every mover that
// the step removed, and then the links that broke go too.
void links_drop(World *world, uint32_t id);
void links_free(World *world);
