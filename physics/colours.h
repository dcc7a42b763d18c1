// Gives contacts their colours, within which no two share a body that can move.
#pragma once

#include "physics/state.h"

// Adds the pair's movers to the solver, sets `bodies` to them, and returns the colour.
static inline __attribute__((always_inline)) uint32_t
solver_add_pair(World *world, Pair pair, bool is_segment, Pair *bodies) {
    uint32_t *taken = world->solver.colours_taken.items;
    uint32_t a = solver_add_body(world, pair.a),
             b = is_segment ? 0 : solver_add_body(world, pair.b);
    uint32_t colour = (uint32_t)__builtin_ctz(~(taken[a] | taken[b]));
    uint32_t bit = 1U << colour & ~(1U << OVERFLOW_COLOUR);
    // No contact changes a fixed body, so any number of one colour may share it.
    taken[a] |= world->bodies[pair.a].flags & BODY_FIXED ? 0 : bit;
    taken[b] |= is_segment || world->bodies[pair.b].flags & BODY_FIXED ? 0 : bit;
    *bodies = (Pair){a, b};
    return colour;
}

// r² / I: the speed that a unit impulse along its rim gives the rim.
static inline float mover_rim_inverse_mass(const World *world, uint32_t mover) {
    return (float)(mover_inverse_inertia(world, mover) * square(world->bodies[mover].radius));
}
