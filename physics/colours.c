#include "physics/colours.h"

// No contact changes a fixed body, so any number of one colour may share it.
static void take_colour(World *world, uint32_t mover, uint32_t colour) {
    if (colour != OVERFLOW_COLOUR && !(world->bodies[mover].flags & BODY_FIXED))
        world->colliders[mover].colours |= 1U << colour;
}

ColouredPair colour_pair(World *world, Pair pair) {
    uint32_t other = pair.b & SEGMENT_BIT ? pair.a : pair.b,
             taken = world->colliders[pair.a].colours | world->colliders[other].colours;
    ColouredPair bodies = {solver_add_body(world, pair.a), 0, (uint32_t)__builtin_ctz(~taken)};
    take_colour(world, pair.a, bodies.colour);
    if (other != pair.a) {
        bodies.b = solver_add_body(world, other);
        take_colour(world, other, bodies.colour);
    }
    return bodies;
}

void colour_close_batches(Colour *colour) {
    for (; colour->lanes % BATCH_WIDTH; colour->lanes++)
        ((ContactRow *)colour->batches.items)[colour->lanes] = (ContactRow){0};
    for (; colour->manifold_lanes % BATCH_WIDTH; colour->manifold_lanes++)
        ((ManifoldRow *)colour->manifolds.items)[colour->manifold_lanes] = (ManifoldRow){0};
    colour->batches.count = colour->lanes / BATCH_WIDTH;
    colour->manifolds.count = colour->manifold_lanes / BATCH_WIDTH;
}
