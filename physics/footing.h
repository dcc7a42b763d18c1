// What a mover stands on. It is found from the poses alone, and not from the last tick's contacts.
#pragma once

#include "physics/state.h"

typedef struct {
    uint32_t side; // a mover, or a segment
    Vec at;
    Vec normal;   // from the mover towards it
    Vec velocity; // of that point of it
} Footing;

// Of the surfaces under it that are not too steep, the most level. Returns false if there is none.
bool footing_find(World *world, uint32_t mover, Vec down, Footing *footing);
