#include "physics/colours.h"

#include "physics/contact_geometry.h"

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

void colour_close_manifolds(Colour *colour) {
    for (; colour->manifold_lanes % BATCH_WIDTH; colour->manifold_lanes++)
        ((ManifoldRow *)colour->manifolds.items)[colour->manifold_lanes] = (ManifoldRow){0};
    colour->manifolds.count = colour->manifold_lanes / BATCH_WIDTH;
}

// The masses hold for good: only linked movers are ever made heavier, and those have manifolds.
void contact_lanes_add(const World *world, ContactLanes *contacts, Pair pair, ColouredPair bodies,
                       const ContactConstraint *constraint) {
    // A few chance contacts vary too much from tick to tick for a list that only doubles.
    enum { LEAST_BATCHES = 4 };

    static const Body ground = {0};

    size_t lane = contacts->lanes++ % BATCH_WIDTH;
    if (!lane) {
        list_reserve(&contacts->batches, contacts->batches.count + LEAST_BATCHES);
        contacts->batches.items[contacts->batches.count++] = (ContactBatch){0};
    }
    ContactBatch *batch = &contacts->batches.items[contacts->batches.count - 1];
    const Body *a = &world->bodies[pair.a],
               *b = pair.b & SEGMENT_BIT ? &ground : &world->bodies[pair.b];
    batch->a[lane] = body_offset(bodies.a);
    batch->b[lane] = body_offset(bodies.b);
    batch->normal_x[lane] = constraint->normal.x;
    batch->normal_y[lane] = constraint->normal.y;
    batch->separation[lane] = constraint->separation;
    batch->curvature[lane] = constraint->curvature;
    batch->normal_impulse[lane] = constraint->normal_impulse;
    batch->tangent_impulse[lane] = constraint->tangent_impulse;
    batch->source[lane] = constraint->source;
    batch->friction[lane] = constraint->friction;
    float linear = a->inverse_mass + b->inverse_mass, rim_a = body_rim_inverse_mass(a),
          rim_b = body_rim_inverse_mass(b);
    batch->normal_mass[lane] = 1 / linear;
    batch->tangent_mass[lane] = 1 / (linear + rim_a + rim_b);
    batch->rim_inverse_mass_a[lane] = rim_a;
    batch->rim_inverse_mass_b[lane] = rim_b;
}
