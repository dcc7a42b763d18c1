// One tick: free flights, then the broad phase, the solver for what touches, and the sweep for
// what is about to.
#include "base/inline.h"
#include "physics/attraction.h"
#include "physics/contact_reports.h"
#include "physics/contacts.h"
#include "physics/forces.h"
#include "physics/iterated_links.h"
#include "physics/kept_contacts.h"
#include "physics/linkages.h"
#include "physics/links.h"
#include "physics/manifolds.h"
#include "physics/movers.h"
#include "physics/reports.h"
#include "physics/rigid.h"
#include "physics/sleep.h"
#include "physics/stances.h"
#include "physics/substeps.h"
#include "physics/sweep.h"
#include "physics/walls.h"
#include "physics/zones.h"

// Movers are taken so many at a time. A first loop picks out those that need more than their Body,
// and finds the bodies still in the cache for the next.
enum { AT_ONCE = 128 };

// With more rigid bodies awake than this, resolving each impact at its moment costs too much.
enum { MAX_UNHURRIED = 400 };

static void stop_within(double least, double most, double *move, double *velocity) {
    double allowed = clamp(*move, lesser(least, 0), greater(most, 0));
    if (allowed != *move) {
        *move = allowed;
        *velocity = 0;
    }
}

// Nothing deflects a fixed mover, but it stops where it reaches an edge.
static void stop_at_edges(const World *world, uint32_t mover, Flight *flight) {
    Box extents = mover_extents(world, mover);
    Vec at = world->bodies[mover].at, size = world->def.size;
    stop_within(-extents.low.x - at.x, size.x - extents.high.x - at.x, &flight->move.x,
                &flight->velocity.x);
    stop_within(-extents.low.y - at.y, size.y - extents.high.y - at.y, &flight->move.y,
                &flight->velocity.y);
}

// The usual flight, which has only a constant force and damping. Returns false if it is another.
INLINE bool plan_plain_flight(Body *body, const ForceTerms *terms, const Damping *damping,
                              TickVelocity *velocity) {
    PackedVec start = packed_load(&body->velocity), accel = packed_load(&terms->accel),
              end = start * damping->kept + accel * damping->coast;
    if (!terms->is_linear || !flight_is_plain(terms, packed_length2(end)))
        return false;
    PackedVec move = start * damping->coast + accel * damping->gain;
    body->travel = (Vec){move[0], move[1]};
    *velocity = (TickVelocity){.start = {start[0], start[1]}, .end = {end[0], end[1]}};
    return true;
}

// Returns whether it keeps its velocity.
static __attribute__((noinline)) bool plan_any_flight(World *world, uint32_t mover) {
    Body *body = &world->bodies[mover];
    Flight flight = fly(&world->terms[mover], body->velocity, world->tick);
    if (body->flags & BODY_FIXED && world->def.edges == EDGES_BOUNCE && !vec_is_zero(flight.move))
        stop_at_edges(world, mover, &flight);
    body->travel = flight.move;
    world->velocities[mover] = (TickVelocity){.start = body->velocity, .end = flight.velocity};
    return vec_equal(flight.velocity, body->velocity);
}

static CLONED void plan_flights(World *world, const uint32_t *movers, uint32_t count) {
    Damping damping = damping_over(0, world->tick);
    for (size_t i = 0; i < count; i++) {
        uint32_t mover = movers[i];
        Body *body = &world->bodies[mover];
        const ForceTerms *terms = &world->terms[mover];
        if (__builtin_expect(body->flags & BODY_STALE, false))
            force_terms_refresh(world, mover);
        damping_update(&damping, terms->damping);
        bool coasts = terms->is_idle;
        if (!plan_plain_flight(body, terms, &damping, &world->velocities[mover]))
            coasts &= plan_any_flight(world, mover);
        if (body->flags & BODY_RIGID) {
            rigid_plan_turn(world, mover);
            world->awake_rigid_count++;
            coasts = false;
        }
        body->flags = (body->flags & ~(uint32_t)(BODY_HAS_CONTACT_CHANGE | BODY_COASTS)) |
                      (coasts ? BODY_COASTS : 0);
    }
}

static inline bool still_coasts(const Body *body) {
    return (body->flags & (BODY_COASTS | BODY_HAS_CONTACT_CHANGE | BODY_STALE)) == BODY_COASTS;
}

INLINE bool needs_flight(const Body *body) {
    return !still_coasts(body) & !(body->flags & BODY_INDEXED);
}

// The list grows as movers wake those around them, and then it is out of order.
static void wake_those_in_reach(World *world) {
    for (uint32_t i = 0; i < world->awake.count && world->sleepers.count; i++) {
        uint32_t mover = world->awake.items[i];
        Body *body = &world->bodies[mover];
        if (needs_flight(body))
            plan_flights(world, &mover, 1);
        body->flags |= BODY_INDEXED;
        sleep_wake_neighbours(world, mover,
                              circle_around(body->at, body_reach(body, world->tick), mover));
    }
    sleep_order_awake(world);
}

static void predict_bodies(World *world) {
    world->awake_rigid_count = 0;
    wake_those_in_reach(world);
    uint32_t total = world->awake.count;
    list_reserve(&world->awake, total + BATCH_WIDTH);
    memset(world->awake.items + total, 0, BATCH_WIDTH * sizeof(uint32_t));
    list_reserve(&world->circles, total + BATCH_WIDTH);
    world->circles.count = total;
    Body *bodies = world->bodies;
    for (uint32_t first = 0; first < total; first += AT_ONCE) {
        const uint32_t *movers = world->awake.items + first;
        uint32_t count = total - first < AT_ONCE ? total - first : AT_ONCE, flying[AT_ONCE],
                 flights = 0;
        for (size_t i = 0; i < count; i++) {
            Body *body = &bodies[flying[flights] = movers[i]];
            flights += needs_flight(body);
            body->flags |= BODY_INDEXED;
        }
        plan_flights(world, flying, flights);
        world->kernels->enclose(world, movers, count, world->circles.items + first);
    }
}

// Damping slows a spin as it slows a slide. The floor brakes the rim of a uniform disc at 4/3 of
// the rate at which it brakes the centre.
INLINE double integrate_spin(World *world, uint32_t mover, Damping *damping) {
    Spin *spin = &world->spins[mover];
    const ForceTerms *terms = &world->terms[mover];
    double omega = spin->omega, rim = fabs(omega) * world->bodies[mover].radius;
    spin->angle += omega * world->tick;
    if (!terms->resisted && rim <= MAX_SPEED)
        return rim;
    damping_update(damping, terms->damping);
    double kept = damping->kept;
    if (!terms->is_linear || rim > MAX_SPEED)
        kept = (lesser(rim, MAX_SPEED) * kept - terms->floor * (4.0 / 3) * world->tick) /
               greater(rim, STANDSTILL);
    kept = rim * kept > STANDSTILL ? kept : 0;
    spin->omega = omega * kept + 0.0; // that makes −0 plain 0
    world->velocities[mover].spin_medium = (float)(spin->omega - omega);
    return rim * kept;
}

static inline bool is_calm(const World *world, uint32_t mover, Vec move, double rim) {
    const Body *body = &world->bodies[mover];
    double speed2 = greater(greater(vec_length2(body->velocity), rim * rim),
                            vec_length2(move) * square(world->def.rate));
    if (speed2 > square(CALM_SPEED))
        return false;
    const ForceTerms *terms = &world->terms[mover];
    return speed2 == 0 ||
           (body->flags & BODY_CONSTRAINED && (terms->resisted || !vec_is_zero(terms->accel)));
}

// Moves it as far as the walls and edges allow. Returns whether it has left the world.
static __attribute__((noinline)) bool end_leg_with_care(World *world, uint32_t mover, Vec to) {
    Body *body = &world->bodies[mover];
    Box bounds = {.high = world->def.size};
    Vec from = body->at;
    body->at = mover_leg_end(world, mover, to);
    bool lost = world->def.edges == EDGES_OPEN && !box_contains(bounds, body->at);
    if (!lost && !box_contains(bounds, body->at))
        body->at = box_nearest(bounds, body->at);
    if (world->zones.list.count)
        zones_follow_leg(world, mover, from, body->at);
    return lost;
}

INLINE void finalize_body(World *world, uint32_t mover, Damping *damping, bool has_zones) {
    Body *body = &world->bodies[mover];
    PackedVec move = packed_load(&body->travel) * (1 - (double)body->leg_start),
              to = packed_load(&body->at) + move;
    bool lost = false;
    if (__builtin_expect(has_zones || body->flags & BODY_AT_WALL ||
                             !packed_is_within(to, &world->def.size),
                         false))
        lost = end_leg_with_care(world, mover, (Vec){to[0], to[1]});
    else
        body->at = (Vec){to[0], to[1]};
    if (!still_coasts(body))
        body->velocity = world->velocities[mover].end;
    double rim = body->flags & BODY_RIGID      ? rigid_finish_turn(world, mover)
                 : body->flags & BODY_ROTATING ? integrate_spin(world, mover, damping)
                                               : 0;

    uint32_t flags = body->flags;
    world->cached.items[world->cached.count] = mover;
    world->cached.count += !(~flags & (BODY_HAS_CACHE | BODY_INDEXED));
    flags &= rim > 0 ? ~0U : ~(uint32_t)BODY_ROTATING;
    if (!(flags & BODY_MOVED) &&
        (body->legs || !is_calm(world, mover, (Vec){move[0], move[1]}, rim)))
        flags |= BODY_MOVED;
    flags = (flags & ~BODY_WAS_CONSTRAINED) | (flags & BODY_CONSTRAINED ? BODY_WAS_CONSTRAINED : 0);
    body->flags = flags & ~(uint32_t)(BODY_TICK_FLAGS | BODY_PLACED);
    body->leg_start = 0;
    body->legs = 0;

    if (lost) {
        world_report(world, (Report){.kind = REPORT_LOST,
                                     .mover = world->colliders[mover].id,
                                     .at = body->at,
                                     .radius = body->radius});
        list_push(&world->lost, mover);
    }
}

// Finishes a mover that has coasted through the tick untouched, if it is one.
INLINE bool finalize_coasting(Body *body, const Vec *size) {
    enum {
        LOOKED_AT = BODY_COASTS | BODY_MOVED | BODY_HAS_CONTACT_CHANGE | BODY_STALE |
                    BODY_ROTATING | BODY_HAS_CACHE | BODY_CONSTRAINED | BODY_AT_WALL
    };

    if ((body->flags & LOOKED_AT) != (BODY_COASTS | BODY_MOVED) || body->legs)
        return false;
    PackedVec at = packed_load(&body->at) + packed_load(&body->travel);
    if (!packed_is_within(at, size))
        return false;
    body->at = (Vec){at[0], at[1]};
    body->flags &= ~(uint32_t)(BODY_TICK_FLAGS | BODY_PLACED | BODY_WAS_CONSTRAINED);
    return true;
}

static CLONED void finalize_bodies(World *world) {
    Damping damping = damping_over(0, world->tick);
    Body *bodies = world->bodies;
    Vec size = world->def.size;
    bool has_zones = world->zones.list.count;
    uint32_t total = world->awake.count;
    list_reserve(&world->cached, total + 1);
    for (uint32_t first = 0; first < total; first += AT_ONCE) {
        const uint32_t *movers = world->awake.items + first;
        uint32_t count = total - first < AT_ONCE ? total - first : AT_ONCE, others[AT_ONCE],
                 left = 0;
        for (size_t i = 0; i < count; i++)
            if (has_zones || !finalize_coasting(&bodies[movers[i]], &size))
                others[left++] = movers[i];
        for (size_t i = 0; i < left; i++)
            finalize_body(world, others[i], &damping, has_zones);
    }
}

// The entries lie in no order, so this is a pass of its own, which can look ahead.
static CLONED void prune_caches(World *world) {
    const IndexList *movers = &world->cached;
    for (uint32_t i = 0; i < movers->count; i++) {
        uint32_t mover = movers->items[i],
                 ahead = movers->items[i + PREFETCH_AHEAD < movers->count ? i + PREFETCH_AHEAD : i];
        __builtin_prefetch(&world->caches.entries.items[world->colliders[ahead].cache]);
        if (!cache_prune(&world->caches, &world->colliders[mover].cache))
            world->bodies[mover].flags &= ~(uint32_t)BODY_HAS_CACHE;
    }
    world->cached.count = 0;
}

// The islands that have factored linkages are solved apart from the rest, and in turns with the
// sweep.
static void solve_and_sweep(World *world) {
    world->is_busy = world->awake_rigid_count > MAX_UNHURRIED;
    linkages_find_awake(world);
    solver_begin(&world->solver, world->awake.count, world->solver.substep, 1);
    kept_begin_tick(world);
    stances_build(world);
    contacts_collect(world);
    contacts_load(world, false);
    manifolds_load(world, false);
    iterated_links_load(world, false);
    solver_run(world);
    kept_remember_bodies(world);
    sweep_begin(world);
    if (world->links.awake.count)
        substeps_run(world);
    else
        sweep_to_horizon(world);
}

static void move_awake(World *world) {
    predict_bodies(world);
    grid_build(&world->grid, &world->circles);
    if (world->zones.list.count)
        zones_mark_near(world);
    solve_and_sweep(world);
    touches_prune(world);
    sleep_order_awake(world);
    finalize_bodies(world);
    prune_caches(world);
    kept_end_tick(world);
    list_each (mover, &world->lost)
        mover_remove(world, *mover);
    world->lost.count = 0;
    sleep_end_tick(world);
}

bool world_step(World *world) {
    world->grid_is_of_poses = false;
    movers_compact(world);
    walls_refresh(world);
    zones_refresh(world);
    links_refresh(world);
    sleep_begin_tick(world);
    attraction_begin_tick(world);
    sleep_order_awake(world);
    bool changes = world->awake.count || world->mortals.count;
    if (world->awake.count)
        move_awake(world);
    movers_age(world);
    if (world->removed_count || world->links.has_broken)
        links_drop_ended(world);
    return changes;
}
