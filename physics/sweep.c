// Sweeps every mover along its path for the tick, and resolves impacts in the order in which they
// happen. It comes last and works on the paths as they really are, which is why nothing passes
// through a segment, whatever the forces or the solver did.
#include "physics/sweep.h"
#include "physics/contact_reports.h"
#include "physics/impact.h"
#include "physics/legs.h"
#include "physics/manifolds.h"
#include "physics/rigid_impact.h"
#include "physics/time_of_impact.h"
#include "physics/walls.h"

// Impacts this near in time, as a share of the tick, happen at once.
#define SAME_TIME 2e-6F

// The last moment at which a leg can begin.
#define END_OF_TICK 0.999999F

// Bounds on the work of one tick. Past them discs overlap one another until the solver parts
// them. Shapes stop where they meet until the next tick, and so does everything at a segment.
enum {
    MAX_LEGS_AMONG_MOVERS = 64,
    MAX_LEGS = 256,
    BUDGET_BASE = 400000, // pairs tried
    BUDGET_PER_MOVER = 64,
    COST_OF_IMPACT = 16,
    MAX_STRAYS = 128,
    STRAYS_PER_COST = 4,
    MAX_SAME_TIME = 15, // how many of the heap's first are searched for one at the same time
};

// A total order, so that the outcome does not depend on the order of discovery.
static bool earlier(const Impact *a, const Impact *b) {
    if (a->time != b->time)
        return a->time < b->time;
    return a->a != b->a ? a->a < b->a : a->b < b->b;
}

static void schedule(World *world, Pair pair, double start, double share) {
    float time = (float)(start + (1 - start) * share);
    if (time > (float)world->horizon && pair_has_flag(world, pair, BODY_SUBSTEPPED))
        return;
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

static uint32_t mover_of(const Impact *impact, int side) {
    return side && !(impact->b & SEGMENT_BIT) ? impact->b : impact->a;
}

// Impacts come in order of time, so their movers are scattered in memory. The one after the next is
// a child of the heap's root, and its bodies say where in the grid to look when its turn is near.
static void prefetch_earliest(const World *world) {
    const Impact *heap = world->impacts.items;
    if (world->count <= FITS_THE_INNER_CACHE || world->impacts.count < 3)
        return;
    for (int side = 0; side < 2; side++) {
        __builtin_prefetch(&world->bodies[mover_of(&heap[1], side)]);
        __builtin_prefetch(&world->bodies[mover_of(&heap[2], side)]);
        uint32_t mover = mover_of(heap, side);
        memory_prefetch(&world->terms[mover], sizeof *world->terms);
        memory_prefetch(&world->colliders[mover], sizeof *world->colliders);
        memory_prefetch(&world->velocities[mover], sizeof *world->velocities);
    }
    grid_prefetch(&world->grid, world->bodies[heap->a].at);
}

static bool is_resting_contact(const World *world, const ContactGeometry *contact, double time) {
    return contact->separation < CONTACT_MARGIN * world->bodies[contact->a].radius &&
           !impact_is_needed(world, contact, time);
}

static bool are_constrained(const World *world, Pair pair) {
    return world->bodies[pair.a].flags & world->bodies[pair.b].flags & BODY_CONSTRAINED;
}

// Whether a speculative pair is of two like movers in a throng. Neither is a barrier to the other,
// and sweeping them would rattle through the whole throng.
static inline bool is_left_to_solver(const World *world, Pair pair) {
    if (pair.b & SEGMENT_BIT)
        return false;
    const Body *a = &world->bodies[pair.a], *b = &world->bodies[pair.b];
    return world->is_busy && are_constrained(world, pair) &&
           !((a->flags | b->flags) & BODY_NOT_IN_THRONG) &&
           a->radius < MAX_LIKE_SIZES * b->radius && b->radius < MAX_LIKE_SIZES * a->radius &&
           pair_is_speculative(world, pair, pair_material(world, pair));
}

static void predict_rigid(World *world, Pair pair) {
    if (is_left_to_solver(world, pair))
        return;
    const Body *a = &world->bodies[pair.a];
    double start = a->leg_start,
           end = pair_has_flag(world, pair, BODY_SUBSTEPPED) ? world->horizon : 1;
    if (pair.b & SEGMENT_BIT) {
        if (!segment_stops(world, pair.b, pair.a))
            return;
        // The centre of a concave shape may pass over a wall.
        if (side_of(world, pair.b)->kind != SIDE_EDGE && mover_piece_count(world, pair.a) == 1)
            world->bodies[pair.a].flags |= BODY_AT_WALL;
    } else {
        const Body *b = &world->bodies[pair.b];
        start = greater(start, b->leg_start);
        Vec offset = vec_sub(body_position(b, start), body_position(a, start));
        double reach = (double)a->radius + b->radius + TOUCHING;
        if ((vec_length2(offset) > square(reach) &&
             time_to_circle(offset, vec_scale(vec_sub(b->travel, a->travel), end - start), reach) ==
                 NEVER) ||
            !movers_meet(world, pair))
            return;
        pair = pair_in_order(pair);
    }
    double time = time_of_impact(world, pair, start, end);
    if (time < NEVER)
        schedule(world, pair, time, 0);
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
    if (__builtin_expect((a->flags | b->flags) & BODY_RIGID, 0)) {
        predict_rigid(world, pair);
        return;
    }
    double start = greater(a->leg_start, b->leg_start);
    double share = time_to_circle(vec_sub(body_position(b, start), body_position(a, start)),
                                  vec_scale(vec_sub(b->travel, a->travel), 1 - start),
                                  (double)a->radius + b->radius);
    if (share < NEVER)
        schedule_movers(world, pair, start, share);
}

static void predict_segment(World *world, Pair pair) {
    if (pair_needs_manifolds(world, pair)) {
        predict_rigid(world, pair);
        return;
    }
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
    outlines_near(&world->walls.outlines, world->kernels->search, middle, reach, &world->found);
    world->sweep_budget -= world->found.count;
    list_each (side, &world->found)
        predict_segment(world, (Pair){mover, side->b | SEGMENT_BIT});
}

static bool has_shape(const World *world, Pair pair) {
    return mover_shape(world, pair.a) || mover_shape(world, pair.b);
}

static inline void predict_neighbour(World *world, Pair pair) {
    // The other has legs to come, and the broad phase may not have paired the two.
    if (world->bodies[pair.b].flags & ~world->bodies[pair.a].flags & BODY_SUBSTEPPED)
        list_push(&world->watched, (WatchedPair){.pair = pair});
    if (world->horizon > 0 || !(world->bodies[pair.b].flags & BODY_SUBSTEPPED))
        predict_movers(world, pair);
}

// Movers with any of `skipped` are passed over.
static void predict_neighbours(World *world, const Grid *grid, Circle probe, uint32_t skipped) {
    world->found.count = 0;
    world->kernels->search->query(grid, probe, &world->found);
    list_each (pair, &world->found) {
        if (pair->b == pair->a || world->bodies[pair->b].flags & skipped)
            continue;
        world->sweep_budget--;
        predict_neighbour(world, *pair);
    }
}

static int compare_circles(const void *a, const void *b) {
    return compare_indices(&((const Circle *)a)->item, &((const Circle *)b)->item);
}

// Whether its leg ends further out of its broad-phase circle than it is thick. One that was asleep
// has no circle.
static bool has_strayed(const World *world, uint32_t mover, Vec end) {
    const Circle *circle = bsearch(&(Circle){.item = mover}, world->circles.items,
                                   world->circles.count, sizeof *circle, compare_circles);
    const Body *body = &world->bodies[mover];
    double beyond =
        circle ? vec_distance(end, (Vec){circle->x, circle->y}) + body->radius - circle->radius
               : vec_distance(end, body->at);
    return beyond > mover_extent(world, mover);
}

// A stray has been knocked so far that the grid no longer says where it is. Two discs that miss
// each other for that reason only lose a collision, but a shape may be a door.
static void predict_strays(World *world, uint32_t mover, bool is_stray) {
    const Body *a = &world->bodies[mover];
    double own = a->radius + vec_length(a->travel);
    list_each (stray, &world->strays) {
        Pair pair = {mover, *stray};
        is_stray &= *stray != mover;
        const Body *b = &world->bodies[*stray];
        double reach = own + b->radius + fabs(b->travel.x) + fabs(b->travel.y);
        if (a != b && vec_length2(vec_sub(a->at, b->at)) < square(reach) && has_shape(world, pair))
            predict_neighbour(world, pair);
    }
    world->sweep_budget -= world->strays.count / STRAYS_PER_COST;
    if (is_stray && world->strays.count < MAX_STRAYS)
        list_push(&world->strays, mover);
}

// Searches for impacts along a mover's new leg, which its broad-phase circle may not cover.
static void predict_afresh(World *world, uint32_t mover) {
    const Body *body = &world->bodies[mover];
    if (body->flags & BODY_FIXED)
        return;
    double end = body->flags & BODY_SUBSTEPPED ? world->horizon : 1;
    Vec half = vec_scale(body->travel, (end - body->leg_start) / 2),
        middle = vec_add(body->at, half);
    double stride = vec_length(half);
    predict_segments(world, mover, middle, body->radius + stride);
    // Shapes have a reserve, with which to find out where they must stop.
    if (world->corner_count ? world->sweep_budget < -BUDGET_BASE
                            : world->sweep_budget < 0 || body->legs >= MAX_LEGS_AMONG_MOVERS)
        return;
    // Twice the stride allows for a neighbour that was also knocked out of its circle.
    Circle probe = circle_around(middle, body->radius + 2 * stride, mover);
    predict_neighbours(world, &world->grid, probe, 0);
    if (world->sleepers.grid.level_count)
        predict_neighbours(world, &world->sleepers.grid, probe, BODY_INDEXED);
    if (world->corner_count)
        predict_strays(world, mover, has_strayed(world, mover, vec_add(middle, half)));
}

static void sense(World *world, Pair pair, double time) {
    if (pair_needs_manifolds(world, pair)) {
        manifolds_sense(world, pair, time, TOUCHING);
        return;
    }
    Vec offset = vec_sub(body_position(&world->bodies[pair.b], time),
                         body_position(&world->bodies[pair.a], time));
    ContactGeometry contact = contact_of_movers(world, pair, offset);
    contact_note(world, &contact, time);
}

static bool is_current(const World *world, const Impact *impact) {
    return impact->legs_a == world->bodies[impact->a].legs &&
           (impact->b & SEGMENT_BIT || impact->legs_b == world->bodies[impact->b].legs);
}

// Whether one of its movers strikes something else at the same moment. Sides that were touching
// already when their legs began are a blow being passed along, and that goes one impact at a time.
static bool is_simultaneous(const World *world, const Impact *impact) {
    const Impact *heap = world->impacts.items;
    if (!world->impacts.count || heap[0].time > impact->time + SAME_TIME ||
        impact->time == world->bodies[impact->a].leg_start)
        return false;
    for (const Impact *other = heap;
         other < heap + world->impacts.count && other < heap + MAX_SAME_TIME; other++) {
        bool has_a = other->a == impact->a || other->b == impact->a,
             has_b = other->a == impact->b || other->b == impact->b;
        if (other->time <= impact->time + SAME_TIME &&
            (has_a ? !has_b : has_b && !(impact->b & SEGMENT_BIT)) && is_current(world, other))
            return true;
    }
    return false;
}

// Whether a mover without bounce strikes a lighter one that rests on something.
static bool is_dead_weight(const World *world, Pair pair) {
    if (!masses_are_unequal(world, pair))
        return false;
    const Body *a = &world->bodies[pair.a], *b = &world->bodies[pair.b];
    return (a->inverse_mass > b->inverse_mass ? a : b)->flags & (BODY_CONSTRAINED | BODY_ASLEEP) &&
           pair_material(world, pair).bounce == 0;
}

static void resolve(World *world, const Impact *impact) {
    Pair pair = {impact->a, impact->b};
    if (pair_needs_manifolds(world, pair) || pair_has_flag(world, pair, BODY_SUBSTEPPED) ||
        is_simultaneous(world, impact) || is_dead_weight(world, pair)) {
        rigid_impact_resolve(world, pair, impact->time);
        for (uint32_t i = 0; i < world->struck.count; i++)
            predict_afresh(world, world->struck.items[i]);
        return;
    }
    impact_resolve(world, pair, impact->time);
    predict_afresh(world, pair.a);
    if (!(pair.b & SEGMENT_BIT))
        predict_afresh(world, pair.b);
}

// What was going to miss it may now run into it.
static void halt(World *world, uint32_t mover, float time) {
    const Body *body = &world->bodies[mover];
    if (body->flags & (BODY_FIXED | BODY_ASLEEP) ||
        (vec_is_zero(body->travel) &&
         (!mover_shape(world, mover) || world->spins[mover].omega == 0)))
        return;
    if (!(body->flags & BODY_SUBSTEPPED))
        leg_begin(world, mover, leg_end(world, mover, (float)greater(time, body->leg_start)));
    leg_halt(world, mover);
    predict_afresh(world, mover);
}

static void take_segment_impact(World *world, Impact impact) {
    Pair pair = {impact.a, impact.b};
    if (world->sweep_budget >= 0 && impact.legs_a < MAX_LEGS) {
        resolve(world, &impact);
        return;
    }
    if (pair_needs_manifolds(world, pair) || pair_has_flag(world, pair, BODY_SUBSTEPPED)) {
        // The bounce is kept, so that it does not meet the segment again at once in the next tick.
        rigid_impact_resolve(world, pair, impact.time);
        list_each (mover, &world->struck)
            halt(world, *mover, impact.time);
    } else {
        impact_resolve(world, pair, impact.time);
        halt(world, impact.a, impact.time);
    }
}

// A sleeping linkage wakes in the next tick, so what strays into one waits until then.
static void take_mover_impact(World *world, Impact impact) {
    Pair pair = {impact.a, impact.b};
    bool is_dormant =
        is_dormant_linkage(&world->bodies[pair.a]) || is_dormant_linkage(&world->bodies[pair.b]);
    if (movers_only_sense(world, pair)) {
        sense(world, pair, impact.time);
    } else if (!is_dormant && world->sweep_budget >= 0 && impact.legs_a < MAX_LEGS_AMONG_MOVERS &&
               impact.legs_b < MAX_LEGS_AMONG_MOVERS) {
        resolve(world, &impact);
    } else if (is_dormant || has_shape(world, pair)) {
        halt(world, pair.a, impact.time);
        halt(world, pair.b, impact.time);
    }
}

static void predict(World *world, Pair pair) {
    if (pair.b & SEGMENT_BIT)
        predict_segment(world, pair);
    else
        predict_movers(world, pair);
}

// Afterwards only the pairs that have a substepped mover are watched.
void sweep_begin(World *world) {
    world->sweep_budget = BUDGET_BASE + (int64_t)BUDGET_PER_MOVER * world->awake.count;
    world->strays.count = 0;
    bool has_substeps = world->links.awake.count;
    world->horizon = has_substeps ? 0 : 1;
    uint32_t kept = 0;
    for (uint32_t i = WATCHED_SCRATCH; i < world->watched.count; i++) {
        const WatchedPair *watched = &world->watched.items[i];
        if (pair_has_flag(world, watched->pair, BODY_SUBSTEPPED))
            world->watched.items[kept++] = *watched;
        else if (!(watched->is_throng && are_constrained(world, watched->pair)) &&
                 pair_motion(world, watched->pair) > watched->clearance)
            predict(world, watched->pair);
    }
    world->watched.count = kept;
    list_each (pair, &world->sweep_pairs) {
        pairs_prefetch_bodies(world, &world->sweep_pairs, pair);
        if (has_substeps && pair_has_flag(world, *pair, BODY_SUBSTEPPED))
            list_push(&world->watched, (WatchedPair){.pair = *pair});
        else
            predict(world, *pair);
    }
    list_each (mover, &world->escaped)
        if (!(world->bodies[*mover].flags & BODY_SUBSTEPPED))
            predict_afresh(world, *mover);
    if (throng_is_unwatched(world))
        list_each (mover, &world->awake)
            if ((world->bodies[*mover].flags & (BODY_CONSTRAINED | BODY_WAS_CONSTRAINED)) ==
                BODY_WAS_CONSTRAINED)
                predict_afresh(world, *mover);
}

void sweep_to_horizon(World *world) {
    while (world->impacts.count && world->impacts.items[0].time <= (float)world->horizon) {
        Impact impact = take_earliest(world);
        prefetch_earliest(world);
        if (!is_current(world, &impact))
            continue;
        world->sweep_budget -= COST_OF_IMPACT;
        if (impact.b & SEGMENT_BIT)
            take_segment_impact(world, impact);
        else
            take_mover_impact(world, impact);
    }
}

static bool was_struck(const World *world, uint32_t side) {
    return !(side & SEGMENT_BIT) &&
           world->bodies[side].legs > (world->bodies[side].flags & BODY_SUBSTEPPED ? 1 : 0);
}

void sweep_substep(World *world) {
    double share = world->horizon - world->substeps.start;
    list_each (watched, &world->watched) {
        if (watched->clearance > 0)
            watched->clearance -= (float)(pair_motion(world, watched->pair) * share);
        if (watched->clearance <= 0)
            predict(world, watched->pair);
    }
    list_each (mover, &world->escaped)
        predict_afresh(world, *mover);
    sweep_to_horizon(world);
    list_each (watched, &world->watched)
        if (was_struck(world, watched->pair.a) || was_struck(world, watched->pair.b))
            watched->clearance = 0;
}
