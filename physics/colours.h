// Gives contacts their colours, within which no two share a body that can move.
#pragma once

#include "base/inline.h"
#include "physics/state.h"

// Adds the pair's movers to the solver, sets `bodies` to them, and returns the colour.
INLINE uint32_t solver_add_pair(World *world, Pair pair, bool is_segment, bool may_be_fixed,
                                Pair *bodies) {
    uint32_t *taken = world->solver.colours_taken.items;
    uint32_t a = solver_add_body(world, pair.a),
             b = is_segment ? 0 : solver_add_body(world, pair.b);
    uint32_t colour = (uint32_t)__builtin_ctz(~(taken[a] | taken[b]));
    uint32_t bit = 1U << colour & ~(1U << OVERFLOW_COLOUR);
    // No contact changes a fixed body, so any number of one colour may share it.
    taken[a] |= may_be_fixed && world->bodies[pair.a].flags & BODY_FIXED ? 0 : bit;
    taken[b] |= is_segment || (may_be_fixed && world->bodies[pair.b].flags & BODY_FIXED) ? 0 : bit;
    *bodies = (Pair){a, b};
    return colour;
}

// Fills the spare lanes of the last batches.
void colour_close_batches(Colour *colour);
