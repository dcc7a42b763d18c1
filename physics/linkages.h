// Sorts the links into linkages, and plans how each is solved.
#pragma once

#include "physics/state.h"

void linkages_build(World *world);
void linkages_free(Links *links);

// Sorts the linkages that are awake into `awake` and `iterated`, and flags their movers.
void linkages_find_awake(World *world);

static inline Link *linkage_link(const Links *links, const Linkage *linkage, uint32_t index) {
    return &links->list.items[links->order.items[linkage->first_link + index]];
}

#define EACH_ROW_OF(row, links, linkage)                                                           \
    for (Row *row = (links)->rows.items + (linkage)->first_row;                                    \
         row < (links)->rows.items + (linkage)->first_row + (linkage)->row_count; row++)

#define EACH_BODY_OF(body, linkage)                                                                \
    for (uint32_t body = (linkage)->first_body;                                                    \
         body < (linkage)->first_body + (linkage)->body_count; body++)

// Its two movers. An anchor counts as a segment.
static inline Pair link_pair(const Link *link) {
    return (Pair){link->a, link->ends[1] ? link->b : SEGMENT_BIT};
}

#define NO_MOVER UINT32_MAX

// The position of the mover at one end of a link, or NO_MOVER if that end is fixed.
static inline uint32_t link_free_end(const World *world, const Link *link, int end) {
    uint32_t mover = end ? link->b : link->a;
    return (end && !link->ends[1]) || world->bodies[mover].flags & BODY_FIXED ? NO_MOVER : mover;
}
