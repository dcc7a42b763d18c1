// The list of links, and which movers they tie together. substeps.c solves them.
#pragma once

#include "physics/state.h"

// Finds the links' movers and linkages again, if movers or links have changed.
void links_refresh(World *world);

// Removes the links of a mover.
void links_drop_of(World *world, uint32_t mover);

// At the end of a step, removes the links that broke in it, and those of the movers that it
// removed.
void links_drop_ended(World *world);
void links_free(World *world);

// The first of a mover's links, or the one after `link`. NULL after the last.
Link *mover_next_link(const World *world, uint32_t mover, const Link *link);

#define EACH_LINK_OF(link, world, mover)                                                           \
    for (Link *link = NULL; (link = mover_next_link(world, mover, link));)
