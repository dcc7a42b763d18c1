// Gives contacts their colours, within which no two share a body that can move.
#pragma once

#include "base/inline.h"
#include "physics/state.h"

typedef struct {
    uint32_t a, b; // the solver's bodies
    uint32_t colour;
} ColouredPair;

// Adds two movers that are not fixed to the solver's, and colours their pair.
INLINE ColouredPair colour_free_pair(IndexList *movers, Collider *colliders, Pair pair) {
    uint32_t a = bodies_add(movers, colliders, pair.a), b = bodies_add(movers, colliders, pair.b),
             of_a = colliders[pair.a].colours, of_b = colliders[pair.b].colours,
             spare = ~(of_a | of_b), bit = spare & -spare & ~(1U << OVERFLOW_COLOUR);
    colliders[pair.a].colours = of_a | bit;
    colliders[pair.b].colours = of_b | bit;
    return (ColouredPair){a, b, (uint32_t)__builtin_ctz(spare)};
}

// The same for any pair, which may have a fixed mover or a segment.
ColouredPair colour_pair(World *world, Pair pair);

// Fills the spare lanes of the last batch, and counts the batches.
void colour_close_manifolds(Colour *colour);

// Gives a contact the next lane, which is the last.
void contact_lanes_add(const World *world, ContactLanes *contacts, Pair pair, ColouredPair bodies,
                       const ContactConstraint *constraint);

INLINE void colour_add_manifold(Colour *colour, ColouredPair bodies,
                                const ManifoldConstraint *constraint, const Touch *touch) {
    size_t position = colour->manifold_lanes++;
    list_reserve(&colour->manifolds, position / BATCH_WIDTH + 1);
    ManifoldRow *row = (ManifoldRow *)colour->manifolds.items + position;
    uint32_t swap = (bodies.a ^ bodies.b) & -(uint32_t)(constraint->side < 0);
    row->constraint = *constraint;
    memcpy(row->touch, (const char *)touch + offsetof(Touch, normal), sizeof row->touch);
    row->a = body_offset(bodies.a ^ swap);
    row->b = body_offset(bodies.b ^ swap);
    if (__builtin_expect(bodies.colour == OVERFLOW_COLOUR, false))
        colour_close_manifolds(colour);
}
