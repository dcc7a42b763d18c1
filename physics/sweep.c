// Sweeps every mover along its path for the tick, and resolves impacts in the order in which they
// happen. It comes last and works on the paths as they really are, which is why nothing passes
// through a segment, whatever the forces or the solver did.
#include "physics/sweep.h"
#include "physics/impact.h"
#include "physics/walls.h"

// Sides that already rest on each other may sink this share of the smaller radius further before
// the sweep steps in. Without it one blow would rattle through a whole pile.
#define RESTING_SLOP 0.1

// No centre is swept closer to a segment than this share of its radius.
#define CORE 0.5

// The last moment at which a leg can begin.
#define END_OF_TICK 0.999999F

// Bounds on the work of one tick. Past them movers overlap one another until the solver parts
// them, and stop at segments until the next tick.
enum {
    MAX_LEGS_AMONG_MOVERS = 64,
    MAX_LEGS = 256,
    BUDGET_BASE = 400000, // pairs tried
    BUDGET_PER_MOVER = 64,
    COST_OF_IMPACT = 16,
};

// A total order, so that the outcome does not depend on the order of discovery.
static bool earlier(const Impact *a, const Impact *b) {
    if (a->time != b->time)
        return a->time < b->time;
    return a->a != b->a ? a->a < b->a : a->b < b->b;
}

static void schedule(World *world, Pair pair, double start, double share) {
    float time = (float)(start + (1 - start) * share);
    Impact impact = {time < END_OF_TICK ? time : END_OF_TICK, pair.a, pair.b,
                     world->bodies[pair.a].legs,
                     pair.b & SEGMENT_BIT ? 0 : world->bodies[pair.b].legs};
    list_push(&world->impacts, impact);
    Impact *heap = world->impacts.items;
    uint32_t at = world->impacts.count - 1;
    for (; at > 0 && earlier(&impact, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = impact;
}

static Impact take_earliest(World *world) {
    Impact *heap = world->impacts.items;
    uint32_t count = --world->impacts.count, at = 0;
    Impact first = heap[0], last = heap[count];
    for (uint32_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && earlier(&heap[child + 1], &heap[child]);
        if (!earlier(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

// Impacts come in order of time, so their movers are scattered in memory.
static void prefetch_earliest(const World *world) {
    Impact next = world->impacts.items[0];
    for (int side = 0; side < 2; side++) {
        uint32_t mover = side && !(next.b & SEGMENT_BIT) ? next.b : next.a;
        __builtin_prefetch(&world->bodies[mover]);
        __builtin_prefetch(&world->terms[mover]);
        __builtin_prefetch(&world->colliders[mover]);
        __builtin_prefetch(&world->velocities[mover]);
    }
}

static bool is_resting_contact(const World *world, const ContactGeometry *contact, double time) {
    return contact->separation < CONTACT_MARGIN * world->bodies[contact->a].radius &&
           !impact_would_bounce(world, contact, time);
}

static void schedule_movers(World *world, Pair pair, double start, double share) {
    if (!movers_meet(world, pair))
        return;
    pair = pair_by_owner(world, pair);
    const Body *a = &world->bodies[pair.a], *b = &world->bodies[pair.b];
    if ((a->flags | b->flags) & BODY_CONSTRAINED && !movers_only_sense(world, pair)) {
        Vec offset = vec_sub(body_position(b, start), body_position(a, start));
        ContactGeometry contact = contact_of_movers(world, pair, offset);
        if (is_resting_contact(world, &contact, start)) {
            double reach = (double)a->radius + b->radius + lesser(contact.separation, 0) -
                           RESTING_SLOP * a->radius;
            share = time_to_circle(offset, vec_scale(vec_sub(b->travel, a->travel), 1 - start),
                                   greater(reach, 0));
        }
    }
    if (share < NEVER)
        schedule(world, pair, start, share);
}

static inline void predict_movers(World *world, Pair pair) {
    const Body *a = &world->bodies[pair.a], *b = &world->bodies[pair.b];
    double start = greater(a->leg_start, b->leg_start);
    double share = time_to_circle(vec_sub(body_position(b, start), body_position(a, start)),
                                  vec_scale(vec_sub(b->travel, a->travel), 1 - start),
                                  (double)a->radius + b->radius);
    if (share < NEVER)
        schedule_movers(world, pair, start, share);
}

static void predict_segment(World *world, Pair pair) {
    Body *body = &world->bodies[pair.a];
    const Side *side = side_of(world, pair.b);
    Vec move = vec_scale(body->travel, 1 - (double)body->leg_start);
    double share = side_time_to_reach(side, body->at, move, body->radius),
           core = CORE * body->radius;
    if (share == NEVER || !segment_stops(world, pair.b, pair.a))
        return;
    body->flags |= side->kind == SIDE_EDGE ? 0 : BODY_AT_WALL;
    ContactGeometry contact = contact_of_segment(world, pair, side_closest_point(side, body->at));
    if (body->flags & BODY_CONSTRAINED && is_resting_contact(world, &contact, body->leg_start)) {
        double reach = body->radius * (1 - RESTING_SLOP) + lesser(contact.separation, 0);
        share = side_time_to_reach(side, body->at, move, greater(reach, core));
    }
    if (share < NEVER) {
        Vec at = vec_add_scaled(body->at, move, share);
        if (segment_end_is_covered(world, pair.b & ~SEGMENT_BIT, side_closest_point(side, at), at,
                                   world->colliders[pair.a].filter))
            share = side_time_to_reach(side, body->at, move, core);
    }
    if (share < NEVER)
        schedule(world, pair, body->leg_start, share);
}

static void predict_segments(World *world, uint32_t mover, Vec middle, double reach) {
    Vec size = world->def.size;
    const double room[EDGE_COUNT] = {middle.x, size.x - middle.x, middle.y, size.y - middle.y};
    for (uint32_t edge = 0; edge < EDGE_COUNT && world->def.edges == EDGES_BOUNCE; edge++)
        if (room[edge] < reach)
            predict_segment(world, (Pair){mover, edge | SEGMENT_BIT});
    if (!world->walls.list.count)
        return;
    outlines_near(&world->walls.outlines, world->search, middle, reach, &world->found);
    world->sweep_budget -= world->found.count;
    list_each (side, &world->found)
        predict_segment(world, (Pair){mover, side->b | SEGMENT_BIT});
}

// Movers with any of `skipped` are passed over.
static void predict_neighbours(World *world, const Grid *grid, Circle probe, uint32_t skipped) {
    world->found.count = 0;
    world->search->query(grid, probe, &world->found);
    list_each (pair, &world->found) {
        if (pair->b == pair->a || world->bodies[pair->b].flags & skipped)
            continue;
        world->sweep_budget--;
        predict_movers(world, *pair);
    }
}

// Searches for impacts along a mover's new leg, which its broad-phase circle may not cover.
static void predict_afresh(World *world, uint32_t mover) {
    const Body *body = &world->bodies[mover];
    if (body->flags & BODY_FIXED)
        return;
    Vec half = vec_scale(body->travel, (1 - (double)body->leg_start) / 2),
        middle = vec_add(body->at, half);
    double stride = vec_length(half);
    predict_segments(world, mover, middle, body->radius + stride);
    if (world->sweep_budget < 0 || body->legs >= MAX_LEGS_AMONG_MOVERS)
        return;
    // Twice the stride allows for a neighbour that was also knocked out of its circle.
    Circle probe = circle_around(middle, body->radius + 2 * stride, mover);
    predict_neighbours(world, &world->grid, probe, 0);
    if (world->sleepers.grid.level_count)
        predict_neighbours(world, &world->sleepers.grid, probe, BODY_INDEXED);
}

static void sense(World *world, Pair pair, double time) {
    uint32_t slot = mover_cache_contact(world, pair.a, cache_key(world, pair.b));
    Vec offset = vec_sub(body_position(&world->bodies[pair.b], time),
                         body_position(&world->bodies[pair.a], time));
    ContactGeometry contact = contact_of_movers(world, pair, offset);
    if (slot != NO_SLOT)
        contact_report(world, &contact, time, slot, 0);
}

static void take_segment_impact(World *world, Impact impact) {
    impact_resolve(world, (Pair){impact.a, impact.b}, impact.time);
    if (world->sweep_budget < 0 || impact.legs_a >= MAX_LEGS)
        impact_halt(world, impact.a);
    else
        predict_afresh(world, impact.a);
}

static void take_mover_impact(World *world, Impact impact) {
    Pair pair = {impact.a, impact.b};
    if (movers_only_sense(world, pair)) {
        sense(world, pair, impact.time);
    } else if (world->sweep_budget >= 0 && impact.legs_a < MAX_LEGS_AMONG_MOVERS &&
               impact.legs_b < MAX_LEGS_AMONG_MOVERS) {
        impact_resolve(world, pair, impact.time);
        predict_afresh(world, pair.a);
        predict_afresh(world, pair.b);
    }
}

void sweep(World *world) {
    world->sweep_budget = BUDGET_BASE + (int64_t)BUDGET_PER_MOVER * world->awake.count;
    list_each (pair, &world->sweep_pairs) {
        pairs_prefetch_bodies(world, &world->sweep_pairs, pair);
        if (pair->b & SEGMENT_BIT)
            predict_segment(world, *pair);
        else
            predict_movers(world, *pair);
    }
    list_each (mover, &world->escaped)
        predict_afresh(world, *mover);

    while (world->impacts.count) {
        Impact impact = take_earliest(world);
        prefetch_earliest(world);
        bool is_segment = impact.b & SEGMENT_BIT;
        if (impact.legs_a != world->bodies[impact.a].legs ||
            (!is_segment && impact.legs_b != world->bodies[impact.b].legs))
            continue;
        world->sweep_budget -= COST_OF_IMPACT;
        if (is_segment)
            take_segment_impact(world, impact);
        else
            take_mover_impact(world, impact);
    }
}
