// One tick: free flights, then the broad phase, the solver for what touches, and the sweep for
// what is about to.
#include "physics/contact_geometry.h"
#include "physics/contacts.h"
#include "physics/forces.h"
#include "physics/links.h"
#include "physics/movers.h"
#include "physics/reports.h"
#include "physics/sleep.h"
#include "physics/sweep.h"
#include "physics/walls.h"
#include "physics/zones.h"

// A mover in contact that is slower than this counts as at rest. One in free flight never does,
// however slow it is.
#define CALM_SPEED 1e-3 // m/s

enum { FITS_THE_CACHE = 20000 }; // movers

// Nothing deflects a fixed mover, but it stops where its rim reaches an edge.
static void stop_at_edge(double at, double radius, double size, double *move, double *velocity) {
    double allowed = clamp(*move, lesser(radius - at, 0), greater(size - radius - at, 0));
    if (allowed != *move) {
        *move = allowed;
        *velocity = 0;
    }
}

static inline void plan_flight(World *world, uint32_t mover) {
    Body *body = &world->bodies[mover];
    if (body->flags & BODY_STALE)
        force_terms_refresh(world, mover);
    Flight flight = fly(&world->terms[mover], body->velocity, world->tick);
    if (body->flags & BODY_FIXED && world->def.edges == EDGES_BOUNCE) {
        stop_at_edge(body->at.x, body->radius, world->def.size.x, &flight.move.x,
                     &flight.velocity.x);
        stop_at_edge(body->at.y, body->radius, world->def.size.y, &flight.move.y,
                     &flight.velocity.y);
    }
    body->travel = flight.move;
    world->velocities[mover].start = body->velocity;
    world->velocities[mover].end = flight.velocity;
    const ForceTerms *terms = &world->terms[mover];
    bool coasts = !(body->flags & BODY_FIXED) & !terms->resisted & vec_is_zero(terms->accel) &&
                  vec_equal(flight.velocity, body->velocity);
    body->flags = (uint16_t)((body->flags & ~(BODY_HAS_CONTACT_CHANGE | BODY_COASTS)) |
                             (coasts ? BODY_COASTS : 0));
}

static inline bool still_coasts(const Body *body) {
    return (body->flags & (BODY_COASTS | BODY_HAS_CONTACT_CHANGE | BODY_STALE)) == BODY_COASTS;
}

static inline __attribute__((always_inline)) Circle predict_body(World *world, uint32_t mover) {
    Body *body = &world->bodies[mover];
    if (!still_coasts(body))
        plan_flight(world, mover);
    body->flags |= BODY_INDEXED;
    return circle_around(body->at, body_reach(body, world->tick), mover);
}

// A coasting mover needs only its Body. So the other arrays are read at irregular places, which the
// processor cannot prefetch by itself.
static inline uint32_t awake_with_prefetch(const World *world, uint32_t position) {
    if (world->awake.count > FITS_THE_CACHE && position + 2 * PREFETCH_AHEAD < world->awake.count) {
        const uint32_t *ahead = world->awake.items + position + PREFETCH_AHEAD;
        const Body *body = &world->bodies[*ahead];
        uint32_t flying = still_coasts(body) ? 0 : *ahead,
                 touching = body->flags & BODY_HAS_CACHE ? *ahead : 0;
        __builtin_prefetch(&world->bodies[ahead[PREFETCH_AHEAD]]);
        __builtin_prefetch(&world->terms[flying]);
        __builtin_prefetch(&world->velocities[flying].end);
        __builtin_prefetch(&world->caches.entries.items[world->colliders[touching].cache]);
    }
    return world->awake.items[position];
}

static void predict_bodies(World *world) {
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
        spin->omega = copysign(rim / radius, spin->omega);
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
    double rim = body->flags & BODY_ROTATING ? integrate_spin(world, mover) : 0;

    uint32_t flags = body->flags;
    if (flags & BODY_HAS_CACHE && flags & BODY_INDEXED &&
        !cache_prune(&world->caches, &world->colliders[mover].cache))
        flags &= ~(uint32_t)BODY_HAS_CACHE;
    flags &= rim > 0 ? ~0U : ~(uint32_t)BODY_ROTATING;
    if (!(flags & BODY_MOVED) && (body->legs || !is_calm(world, mover, move, rim)))
        flags |= BODY_MOVED;
    flags = (flags & ~BODY_WAS_CONSTRAINED) | (flags & BODY_CONSTRAINED ? BODY_WAS_CONSTRAINED : 0);
    body->flags = (uint16_t)(flags & ~(BODY_CONSTRAINED | BODY_INDEXED | BODY_AT_WALL));
    body->leg_start = 0;
    body->legs = 0;

    if (lost) {
        world_report(
            world,
            (Report){.kind = REPORT_LOST, .mover = world->colliders[mover].id, .at = body->at});
        mover_remove(world, mover);
    }
}

bool world_step(World *world) {
    movers_compact(world);
    walls_refresh(world);
    zones_refresh(world);
    links_refresh(world);
    sleep_begin_tick(world);
    if (!world->awake.count)
        return false;

    predict_bodies(world);
    grid_build(&world->grid, &world->circles);
    if (world->zones.list.count)
        zones_mark_near(world);
    solver_begin(&world->solver, world->awake.count);
    contacts_collect(world);
    solver_run(world);
    sweep(world);
    sleep_order_awake(world);
    for (uint32_t i = 0, count = world->awake.count; i < count; i++)
        finalize_body(world, awake_with_prefetch(world, i));
    if (world->removed_count)
        links_drop(world, 0);
    sleep_end_tick(world);
    return true;
}
