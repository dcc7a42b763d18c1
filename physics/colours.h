// Gives contacts their colours, within which no two share a body that can move.
#pragma once

#include "physics/state.h"

typedef struct {
    uint32_t a, b; // the solver's bodies
    uint32_t colour;
} ColouredPair;

// Adds the pairs' movers to the solver, and colours the pairs in turn. Unless `may_be_fixed`, none
// has a fixed mover or a segment.
void colours_assign(World *world, const Pair *pairs, uint32_t count, bool may_be_fixed,
                    ColouredPair *out);

// Fills the spare lanes of the last batches, and counts the batches.
void colour_close_batches(Colour *colour);
