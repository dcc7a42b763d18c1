#include "physics/colours.h"

#include "base/inline.h"

INLINE void assign(World *world, const Pair *pairs, uint32_t count, bool may_be_fixed,
                   ColouredPair *restrict out) {
    IndexList movers = world->solver.movers;
    Collider *colliders = world->colliders;
    uint32_t *taken = world->solver.colours_taken.items;
    for (size_t i = 0; i < count; i++) {
        Pair pair = pairs[i];
        bool is_segment = may_be_fixed && pair.b & SEGMENT_BIT;
        uint32_t a = bodies_add(&movers, colliders, pair.a),
                 b = is_segment ? 0 : bodies_add(&movers, colliders, pair.b), taken_a = taken[a],
                 taken_b = taken[b], spare = ~(taken_a | taken_b),
                 bit = spare & -spare & ~(1U << OVERFLOW_COLOUR);
        // No contact changes a fixed body, so any number of one colour may share it.
        taken[a] = may_be_fixed && world->bodies[pair.a].flags & BODY_FIXED ? 0 : taken_a | bit;
        taken[b] = is_segment || (may_be_fixed && world->bodies[pair.b].flags & BODY_FIXED)
                       ? 0
                       : taken_b | bit;
        out[i] = (ColouredPair){a, b, (uint32_t)__builtin_ctz(spare)};
    }
    world->solver.movers.count = movers.count;
}

void colours_assign(World *world, const Pair *pairs, uint32_t count, bool may_be_fixed,
                    ColouredPair *out) {
    if (may_be_fixed)
        assign(world, pairs, count, true, out);
    else
        assign(world, pairs, count, false, out);
}

void colour_close_batches(Colour *colour) {
    for (; colour->lanes % BATCH_WIDTH; colour->lanes++)
        batch_set(&colour->batches.items[colour->lanes / BATCH_WIDTH], colour->lanes % BATCH_WIDTH,
                  0, 0, &(ContactConstraint){0});
    for (; colour->manifold_lanes % BATCH_WIDTH; colour->manifold_lanes++)
        manifold_batch_set(&colour->manifolds.items[colour->manifold_lanes / BATCH_WIDTH],
                           colour->manifold_lanes % BATCH_WIDTH, 0, 0, &(ManifoldConstraint){0});
    colour->batches.count = colour->lanes / BATCH_WIDTH;
    colour->manifolds.count = colour->manifold_lanes / BATCH_WIDTH;
}
