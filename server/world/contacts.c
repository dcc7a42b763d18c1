// The narrow phase. Each pair that the broad phase found is either a lasting contact, which goes to
// the solver, or is left to the sweep.
#include "server/world/meeting.h"

// Faster than this share of the smaller radius in a substep, the solver would let two sides sink in.
#define MAX_SOLVED_APPROACH 0.1

static inline uint32_t body_of(World *world, uint32_t mover) {
    uint32_t body = world->traits[mover].solver;
    return body ? body : solver_add_body(world, mover);
}

static inline Colour *pick_colour(Solver *solver, uint32_t a, uint32_t b) {
    uint32_t *taken = solver->colours_taken.items;
    uint32_t colour = (uint32_t)__builtin_ctz(~(taken[a] | taken[b]));
    uint32_t bit = 1U << colour & ~(1U << OVERFLOW_COLOUR);
    // No contact changes a fixed body, so any number of one colour may share it.
    taken[a] |= solver->motions.items[a].inverse_mass > 0 ? bit : 0;
    taken[b] |= solver->motions.items[b].inverse_mass > 0 ? bit : 0;
    return &solver->colours[colour];
}

static inline void add_contact(World *world, const Meeting *meeting, uint32_t slot, float friction) {
    bool is_barrier = meeting->b & BARRIER_BIT;
    uint32_t a = body_of(world, meeting->a), b = is_barrier ? 0 : body_of(world, meeting->b);
    Colour *colour = pick_colour(&world->solver, a, b);
    // Contacts that found no colour may share bodies, so each gets a batch to itself.
    bool alone = colour == &world->solver.colours[OVERFLOW_COLOUR];
    uint32_t lane = alone ? 0 : colour->sources.count % BATCH_WIDTH;
    if (lane == 0)
        list_push(&colour->batches, (ContactBatch){0});
    uint32_t entry = world->traits[meeting->a].touches;
    list_push(&colour->sources, (ContactSource){entry, slot, meeting->a, meeting->b});

    ContactBatch *batch = &colour->batches.items[colour->batches.count - 1];
    const Touches *touches = &world->touches.entries.items[entry];
    batch->a[lane] = a;
    batch->b[lane] = b;
    batch->normal_x[lane] = (float)meeting->normal.x;
    batch->normal_y[lane] = (float)meeting->normal.y;
    batch->push[lane] = touches->impulses[slot].push;
    batch->rub[lane] = touches->impulses[slot].rub;
    batch->turn_a[lane] = body_turn(&world->bodies[meeting->a]);
    batch->turn_b[lane] = is_barrier ? 0 : body_turn(&world->bodies[meeting->b]);
    batch->gap[lane] = (float)meeting->gap;
    batch->curvature[lane] = (float)clamp(meeting->curvature, -1 / MIN_RADIUS, 1 / MIN_RADIUS);
    batch->friction[lane] = friction;
}

// For two sides within the margin. `relative` is a's velocity less b's.
static inline void sort_contact(World *world, const Meeting *meeting, Vec relative) {
    Traits *owner = &world->traits[meeting->a];
    uint32_t slot = touch_keep(&world->touches, &owner->touches, touch_key(world, meeting->b));
    Material material = meeting_material(world, meeting);
    double closing = vec_dot(relative, meeting->normal), radius = world->bodies[meeting->a].radius;

    bool too_fast = closing * world->solver.substep > MAX_SOLVED_APPROACH * radius;
    bool strikes = (too_fast | ((material.bounce > 0) & (closing > 0))) && closing > meeting_rest_speed(world, meeting);
    if (strikes) {
        if (slot != NO_SLOT) {
            Touches *touches = &world->touches.entries.items[owner->touches];
            touches->impulses[slot].push = touches->impulses[slot].rub = 0;
        }
        list_push(&world->apart, (Pair){meeting->a, meeting->b});
    } else if (slot != NO_SLOT) {
        add_contact(world, meeting, slot, material.friction);
    } else if (meeting->gap > 0 || meeting->b & BARRIER_BIT) {
        list_push(&world->apart, (Pair){meeting->a, meeting->b});
    }
}

static void consider_barrier(World *world, uint32_t mover, uint32_t barrier) {
    const Body *body = &world->bodies[mover];
    Pair pair = {mover, barrier | BARRIER_BIT};
    if (body->flags & BODY_FIXED || !barrier_stops(world, pair.b, mover))
        return;
    Bearing bearing = side_bearing(side_of(world, pair.b), body->at);
    if (bearing.distance < body->radius * (1 + TOUCH_MARGIN) &&
        !barrier_end_is_covered(world, barrier, bearing, body->at, world->traits[mover].filter)) {
        Meeting meeting = meeting_of_barrier(world, pair, bearing);
        sort_contact(world, &meeting, body->velocity);
    } else if (bearing.distance < body_reach(body, world->tick)) {
        list_push(&world->apart, pair);
    }
}

static void collect_edges(World *world) {
    float width = (float)world->def.size.x, height = (float)world->def.size.y;
    list_each (circle, &world->circles) {
        uint32_t near = (uint32_t)(circle->x < circle->radius) << EDGE_LEFT |
                        (uint32_t)(circle->x + circle->radius > width) << EDGE_RIGHT |
                        (uint32_t)(circle->y < circle->radius) << EDGE_BOTTOM |
                        (uint32_t)(circle->y + circle->radius > height) << EDGE_TOP;
        for (; near; near &= near - 1)
            consider_barrier(world, circle->item, (uint32_t)__builtin_ctz(near));
    }
}

static void collect_walls(World *world) {
    const Outlines *outlines = &world->walls.outlines;
    world->found.count = 0;
    if (!world->search->cross(&world->grid, &outlines->grid, &world->found)) {
        // No wall may be missed, so every mover looks for its own in the sweep.
        world->crowded = true;
        list_each (mover, &world->awake)
            list_push(&world->escaped, *mover);
    }
    list_each (pair, &world->found)
        if (outlines_piece_is_nearest(outlines, pair->b, world->bodies[pair->a].at))
            consider_barrier(world, pair->a, outlines->piece_sides.items[pair->b]);
}

static void sense(World *world, const Meeting *meeting) {
    if (meeting->gap >= 0) {
        list_push(&world->apart, (Pair){meeting->a, meeting->b});
        return;
    }
    uint32_t slot = touch_keep(&world->touches, &world->traits[meeting->a].touches, touch_key(world, meeting->b));
    if (slot != NO_SLOT)
        meeting_report(world, meeting, slot, 0);
}

static void collect_movers(World *world) {
    list_reserve(&world->apart, world->apart.count + world->pairs.count);
    const Body *bodies = world->bodies;
    list_each (found, &world->pairs) {
        Pair pair = pair_by_owner(world, *found);
        const Body *a = &bodies[pair.a], *b = &bodies[pair.b];
        Vec offset = vec_sub(b->at, a->at);
        if (vec_length2(offset) >= square(a->radius * (1 + TOUCH_MARGIN) + b->radius)) {
            world->apart.items[world->apart.count++] = pair;
        } else if (movers_meet(world, pair)) {
            Meeting meeting = meeting_of_movers(world, pair, offset);
            if (movers_only_sense(world, pair))
                sense(world, &meeting);
            else
                sort_contact(world, &meeting, vec_sub(a->velocity, b->velocity));
        }
    }
}

// Barriers go first, so that they get a mover's slots in a crowd.
void contacts_collect(World *world) {
    world->apart.count = world->escaped.count = world->pairs.count = 0;
    world->crowded = !world->search->pairs(&world->grid, &world->pairs);
    if (world->def.edges == EDGES_BOUNCE)
        collect_edges(world);
    collect_walls(world);
    collect_movers(world);
}
