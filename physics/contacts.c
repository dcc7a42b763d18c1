// The narrow phase. Each pair that the broad phase found is either a lasting contact, which goes to
// the solver, or is left to the sweep.
#include "physics/meeting.h"

// Faster than this share of the smaller radius in a substep, the solver would let two sides sink
// in.
#define MAX_SOLVED_APPROACH 0.1

// Pairs go through each stage a few at a time: the memory that the next stage needs is on its way
// meanwhile, and what one stage leaves is still in the cache.
enum { CHUNK = 64 };

#define INLINE static inline __attribute__((always_inline))

INLINE uint32_t pick_colour(World *world, const Meeting *meeting, const Contact *contact) {
    uint32_t *taken = world->solver.colours_taken.items;
    uint32_t colour = (uint32_t)__builtin_ctz(~(taken[contact->a] | taken[contact->b]));
    uint32_t bit = 1U << colour & ~(1U << OVERFLOW_COLOUR);
    // No contact changes a fixed body, so any number of one colour may share it.
    taken[contact->a] |= world->bodies[meeting->a].flags & BODY_FIXED ? 0 : bit;
    taken[contact->b] |= !contact->b || world->bodies[meeting->b].flags & BODY_FIXED ? 0 : bit;
    return colour;
}

INLINE void add_contact(World *world, const Meeting *meeting, bool is_barrier, uint32_t slot,
                        float friction) {
    uint32_t entry = world->traits[meeting->a].touches;
    const Touches *touches = &world->touches.entries.items[entry];
    Contact contact = {
        .normal_x = (float)meeting->normal.x,
        .normal_y = (float)meeting->normal.y,
        .push = touches->impulses[slot].push,
        .rub = touches->impulses[slot].rub,
        .turn_a = body_turn(&world->bodies[meeting->a]),
        .turn_b = is_barrier ? 0 : body_turn(&world->bodies[meeting->b]),
        .gap = (float)meeting->gap,
        .curvature = (float)clamp(meeting->curvature, -1 / MIN_RADIUS, 1 / MIN_RADIUS),
        .friction = friction,
    };
    contact.a = solver_add_body(world, meeting->a);
    contact.b = is_barrier ? 0 : solver_add_body(world, meeting->b);
    uint32_t index = pick_colour(world, meeting, &contact);
    Colour *colour = &world->solver.colours[index];
    uint32_t position = colour->lanes++;
    list_reserve(&colour->batches, position / BATCH_WIDTH + 1);
    batch_set(&colour->batches.items[position / BATCH_WIDTH], position % BATCH_WIDTH, &contact);
    list_push(&world->solver.sources, (ContactSource){entry, position, index, slot});
    // Contacts that found no colour may share bodies, so each gets a batch to itself.
    if (index == OVERFLOW_COLOUR)
        colour_close_batch(colour);
}

// For two sides within the margin. `relative` is a's velocity less b's.
INLINE void sort_contact(World *world, const Meeting *meeting, bool is_barrier, Vec relative) {
    if (is_barrier != (bool)(meeting->b & BARRIER_BIT))
        __builtin_unreachable(); // lets the compiler drop the other kind's branches
    uint32_t slot = mover_keep_touch(world, meeting->a, touch_key(world, meeting->b));
    Material material = meeting_material(world, meeting);
    double closing = vec_dot(relative, meeting->normal), radius = world->bodies[meeting->a].radius;
    double gentle = material.bounce > 0 ? 0 : MAX_SOLVED_APPROACH * radius;
    bool strikes =
        closing * world->solver.substep > gentle && closing > meeting_rest_speed(world, meeting);
    if (!strikes && slot != NO_SLOT) {
        add_contact(world, meeting, is_barrier, slot, material.friction);
        return;
    }
    if (slot != NO_SLOT) {
        Touches *touches = &world->touches.entries.items[world->traits[meeting->a].touches];
        touches->impulses[slot].push = touches->impulses[slot].rub = 0;
    }
    // An overlap that found no slot is in a crowd, and waits for the others to part.
    if (!is_barrier && (slot != NO_SLOT || meeting->gap > 0))
        list_push(&world->apart, (Pair){meeting->a, meeting->b});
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
        sort_contact(world, &meeting, true, body->velocity);
    }
    // Also one that the solver has: its contacts are soft, and a great force would press through.
    if (bearing.distance < body_reach(body, world->tick))
        list_push(&world->apart, pair);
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
    uint32_t slot = mover_keep_touch(world, meeting->a, touch_key(world, meeting->b));
    if (slot != NO_SLOT)
        meeting_report(world, meeting, 0, slot, 0);
}

// Copies the pairs within the margin to `near`, and returns how many. The rest are apart.
static uint32_t pick_near(World *world, const Pair *pairs, uint32_t count, Pair near[CHUNK]) {
    list_reserve(&world->apart, world->apart.count + CHUNK);
    Pair *apart = world->apart.items + world->apart.count;
    uint32_t near_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        pairs_prefetch_bodies(world, &world->pairs, &pairs[i]);
        Pair pair = pair_by_owner(world, pairs[i]);
        const Body *a = &world->bodies[pair.a], *b = &world->bodies[pair.b];
        apart[i - near_count] = near[near_count] = pair;
        near_count +=
            vec_length2(vec_sub(b->at, a->at)) < square(a->radius * (1 + TOUCH_MARGIN) + b->radius);
    }
    world->apart.count += count - near_count;
    return near_count;
}

static void collect_movers(World *world) {
    Pair near[CHUNK] = {0};
    for (uint32_t first = 0; first < world->pairs.count; first += CHUNK) {
        Meeting meetings[CHUNK];
        uint32_t left = world->pairs.count - first;
        uint32_t count =
            pick_near(world, world->pairs.items + first, left < CHUNK ? left : CHUNK, near);
        for (uint32_t i = 0; i < count; i++) {
            __builtin_prefetch(&world->traits[near[i].a]);
            __builtin_prefetch(&world->traits[near[i].b]);
            meetings[i] = meeting_of_movers(
                world, near[i], vec_sub(world->bodies[near[i].b].at, world->bodies[near[i].a].at));
        }
        for (uint32_t i = 0; i < count; i++)
            touch_prefetch(&world->touches.entries.items[world->traits[near[i].a].touches]);
        for (uint32_t i = 0; i < count; i++) {
            if (!movers_meet(world, near[i]))
                continue;
            if (movers_only_sense(world, near[i]))
                sense(world, &meetings[i]);
            else
                sort_contact(
                    world, &meetings[i], false,
                    vec_sub(world->bodies[near[i].a].velocity, world->bodies[near[i].b].velocity));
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
