// One tick: free flights, then the broad phase, the solver for what touches, and the sweep for
// what is about to.
#include "base/inline.h"
#include "physics/attraction.h"
#include "physics/contact_reports.h"
#include "physics/contacts.h"
#include "physics/forces.h"
#include "physics/islands.h"
#include "physics/iterated_links.h"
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

enum { FITS_THE_CACHE = 20000 }; // movers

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

static inline void plan_flight(World *world, uint32_t mover) {
    Body *body = &world->bodies[mover];
    if (body->flags & BODY_STALE)
        force_terms_refresh(world, mover);
    Flight flight = fly(&world->terms[mover], body->velocity, world->tick);
    if (body->flags & BODY_FIXED && world->def.edges == EDGES_BOUNCE && !vec_is_zero(flight.move))
        stop_at_edges(world, mover, &flight);
    body->travel = flight.move;
    world->velocities[mover] = (TickVelocity){.start = body->velocity, .end = flight.velocity};
    const ForceTerms *terms = &world->terms[mover];
    bool coasts =
        !(body->flags & (BODY_FIXED | BODY_RIGID)) & !terms->resisted & vec_is_zero(terms->accel) &&
        vec_equal(flight.velocity, body->velocity);
    if (body->flags & BODY_RIGID) {
        rigid_plan_turn(world, mover);
        world->awake_rigid_count++;
    }
    body->flags = (body->flags & ~(uint32_t)(BODY_HAS_CONTACT_CHANGE | BODY_COASTS)) |
                  (coasts ? BODY_COASTS : 0);
}

static inline bool still_coasts(const Body *body) {
    return (body->flags & (BODY_COASTS | BODY_HAS_CONTACT_CHANGE | BODY_STALE)) == BODY_COASTS;
}

INLINE Circle predict_body(World *world, uint32_t mover) {
    Body *body = &world->bodies[mover];
    if (!still_coasts(body) && !(body->flags & BODY_INDEXED))
        plan_flight(world, mover);
    body->flags |= BODY_INDEXED;
    return circle_around(body->at, body_reach(body, world->tick), mover);
}

// A coasting mover needs only its Body. So the other arrays are read at irregular places, which the
// processor cannot prefetch by itself.
static inline uint32_t awake_with_prefetch(const World *world, uint32_t position) {
    if (world->awake.count > FITS_THE_CACHE && position + 2 * PREFETCH_AHEAD < world->awake.count) {
        const uint32_t *ahead = world->awake.items + position + PREFETCH_AHEAD;
        uint32_t flying = still_coasts(&world->bodies[*ahead]) ? 0 : *ahead;
        __builtin_prefetch(&world->bodies[ahead[PREFETCH_AHEAD]]);
        __builtin_prefetch(&world->terms[flying]);
        __builtin_prefetch(&world->velocities[flying].end);
    }
    return world->awake.items[position];
}

static void predict_bodies(World *world) {
    world->awake_rigid_count = 0;
    // The list grows as movers wake those around them, and then it is out of order.
    for (uint32_t i = 0; i < world->awake.count && world->sleepers.count; i++) {
        uint32_t mover = world->awake.items[i];
        sleep_wake_neighbours(world, mover, predict_body(world, mover));
    }
    sleep_order_awake(world);
    list_resize(&world->circles, world->awake.count);
    for (uint32_t i = 0, count = world->awake.count; i < count; i++)
        world->circles.items[i] = predict_body(world, awake_with_prefetch(world, i));
}

// Damping slows a spin as it slows a slide. The floor brakes the rim of a uniform disc at 4/3 of
// the rate at which it brakes the centre.
static inline double integrate_spin(World *world, uint32_t mover) {
    Spin *spin = &world->spins[mover];
    const ForceTerms *terms = &world->terms[mover];
    double radius = world->bodies[mover].radius;
    spin->angle += spin->omega * world->tick;
    double rim = fabs(spin->omega) * radius;
    if (terms->resisted || rim > MAX_SPEED) {
        rim = lesser(rim, MAX_SPEED) * decay(terms->damping * world->tick) -
              terms->floor * (4.0 / 3) * world->tick;
        rim = rim > 1e-6 ? rim : 0;
        double omega = copysign(rim / radius, spin->omega);
        world->velocities[mover].spin_medium = (float)(omega - spin->omega);
        spin->omega = omega;
    }
    return rim;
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

static inline void finalize_body(World *world, uint32_t mover) {
    Body *body = &world->bodies[mover];
    Vec from = body->at, move = vec_scale(body->travel, 1 - (double)body->leg_start);
    Box bounds = {.high = world->def.size};
    body->at = mover_leg_end(world, mover, vec_add(from, move));
    bool lost = false;
    if (!box_contains(bounds, body->at)) {
        lost = world->def.edges == EDGES_OPEN;
        body->at = lost ? body->at : box_nearest(bounds, body->at);
    }
    if (world->zones.list.count)
        zones_follow_leg(world, mover, from, body->at);
    if (!still_coasts(body))
        body->velocity = world->velocities[mover].end;
    double rim = body->flags & BODY_RIGID      ? rigid_finish_turn(world, mover)
                 : body->flags & BODY_ROTATING ? integrate_spin(world, mover)
                                               : 0;

    uint32_t flags = body->flags;
    if (flags & BODY_HAS_CACHE && flags & BODY_INDEXED) {
        list_push(&world->cached, mover);
        __builtin_prefetch(&world->colliders[mover].cache);
    }
    flags &= rim > 0 ? ~0U : ~(uint32_t)BODY_ROTATING;
    if (!(flags & BODY_MOVED) && (body->legs || !is_calm(world, mover, move, rim)))
        flags |= BODY_MOVED;
    flags = (flags & ~BODY_WAS_CONSTRAINED) | (flags & BODY_CONSTRAINED ? BODY_WAS_CONSTRAINED : 0);
    body->flags = flags & ~(uint32_t)(BODY_TICK_FLAGS | BODY_PLACED);
    body->leg_start = 0;
    body->legs = 0;

    if (lost) {
        world_report(
            world,
            (Report){.kind = REPORT_LOST, .mover = world->colliders[mover].id, .at = body->at});
        mover_remove(world, mover);
    }
}

// The entries lie in no order, so this is a pass of its own, which can look ahead.
static void prune_caches(World *world) {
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
    stances_build(world);
    contacts_collect(world);
    if (world->links.awake.count)
        islands_mark(world);
    contacts_load(world, false);
    manifolds_load(world, false);
    iterated_links_load(world, false);
    solver_run(world);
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
    for (uint32_t i = 0, count = world->awake.count; i < count; i++)
        finalize_body(world, awake_with_prefetch(world, i));
    prune_caches(world);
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
        links_drop(world, 0);
    return changes;
}
