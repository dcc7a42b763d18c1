#include "physics/solver_bodies.h"

#include "base/inline.h"
#include "physics/contact_geometry.h"
#include "physics/rigid.h"

// The bodies are in the order of the grid, so their movers are scattered in memory.
static uint32_t count_to_prefetch(const World *world) {
    uint32_t count = world->solver.movers.count;
    return world->count > FITS_THE_INNER_CACHE && count > PREFETCH_AHEAD ? count - PREFETCH_AHEAD
                                                                         : 0;
}

INLINE void prefetch_ahead(const World *world, uint32_t index, bool to_store) {
    const IndexList *movers = &world->solver.movers;
    uint32_t ahead = movers->items[index + PREFETCH_AHEAD];
    __builtin_prefetch(&world->bodies[ahead]);
    __builtin_prefetch(&world->spins[ahead]);
    if (to_store) {
        __builtin_prefetch(&world->velocities[ahead].end);
        __builtin_prefetch(&world->velocities[ahead].spin_medium);
    } else {
        __builtin_prefetch(&world->colliders[ahead]);
        __builtin_prefetch(&world->terms[ahead].accel);
        __builtin_prefetch(&world->terms[ahead].resisted);
    }
    if (world->awake_rigid_count)
        __builtin_prefetch(&world->rigids[ahead]);
}

INLINE Quad start_motion(const World *world, size_t mover) {
    const Body *body = &world->bodies[mover];
    double omega = body->flags & (BODY_RIGID | BODY_SPINS) ? mover_start_omega(world, mover) : 0;
    return quad_of(packed_load(&body->velocity), (float)(omega * body->radius), body->inverse_mass);
}

// Loading

#define RESTING_TRACE 0.05F // of what the floor takes in a kick

static void load_grip(World *world, uint32_t index) {
    Solver *solver = &world->solver;
    if (!solver->grips.count)
        list_clear_to(&solver->grips, solver->motions.count);
    uint32_t mover = solver->movers.items[index];
    const Body *body = &world->bodies[mover];
    FloorGrip *grip = &solver->grips.items[index];
    // A plain disc's spin is braked at the end of the tick.
    double lever = body->flags & BODY_RIGID ? mover_floor_lever(world, mover) * body->radius : 0;
    Quad kick = (Quad){1, 1, (float)lever, 0} * (float)solver->kick;
    grip->limit = grip->kinetic_limit = kick * world->terms[mover].floor;
    grip->static_limit = kick * world->terms[mover].floor_static;
    // Links have the last word, and leave a trace of motion.
    Quad trace = grip->static_limit * (body->flags & BODY_LINKED ? RESTING_TRACE : 0);
    if (vec_length(body->velocity) <= trace[0])
        grip->limit[0] = grip->limit[1] = grip->static_limit[0];
    if (fabsf(solver->motions.items[index].rim) <= trace[2])
        grip->limit[2] = grip->static_limit[2];
    FloatVec impulse = world->inputs[mover].floor_impulse;
    if (body->flags & BODY_WAS_CONSTRAINED)
        grip->impulse = (Quad){impulse.x, impulse.y} * (float)(solver->kick / solver->substep);
}

INLINE void load_medium(World *world, uint32_t index, const ForceTerms *terms, bool is_rigid) {
    Solver *solver = &world->solver;
    if (__builtin_expect(!solver->resistances.count, false)) {
        list_clear_to(&solver->resistances, solver->motions.count);
        list_clear_to(&solver->medium_changes, solver->motions.count);
    }
    solver->resistances.items[index] =
        (Quad){terms->damping, terms->damping, is_rigid ? terms->damping : 0, terms->drag} *
        (float)solver->kick;
    if (terms->max_speed < solver->least_max_speed)
        solver->least_max_speed = terms->max_speed;
    if (terms->is_linear)
        return;
    solver->has_drag |= terms->drag > 0;
    if (terms->floor_static > 0)
        load_grip(world, index);
}

// Forces act for `kick`, and no speed is capped below `least_cap`.
INLINE void load_body(World *world, uint32_t index, double kick, float least_cap) {
    Solver *solver = &world->solver;
    uint32_t mover = solver->movers.items[index];
    const ForceTerms *terms = &world->terms[mover];
    const Body *body = &world->bodies[mover];
    double radius = body->radius;
    float rim_inverse_mass, turning = 0;
    bool is_rigid = body->flags & BODY_RIGID;
    if (is_rigid) {
        const Rigid *rigid = &world->rigids[mover];
        rim_inverse_mass = (float)(rigid->inverse_inertia * radius * radius);
        turning = (float)(rigid->torque * rigid->inverse_inertia * radius * kick);
    } else {
        rim_inverse_mass = body_rim_inverse_mass(body);
    }
    Quad motion = start_motion(world, mover),
         drive = quad_of(packed_load(&terms->accel) * kick, turning,
                         terms->max_speed > least_cap ? terms->max_speed : least_cap);
    solver->rims.items[index] = (FloatVec){1 / body->radius, rim_inverse_mass};
    solver->drives.items[index] = drive;
    solver->moves.items[index] = (Quad){0};
    quad_store(&solver->motions.items[index], motion);
    if (terms->resisted || terms->max_speed < (float)MAX_SPEED)
        load_medium(world, index, terms, is_rigid);
}

static void load_ground(Solver *solver, uint32_t index) {
    solver->motions.items[index] = (SolverBody){0};
    solver->rims.items[index] = (FloatVec){0, 0};
    solver->drives.items[index] = solver->moves.items[index] = (Quad){0};
}

CLONED void solver_bodies_load(World *world, bool with_forces) {
    Solver *solver = &world->solver;
    uint32_t count = solver->movers.count, even = count + count % 2;
    list_resize(&solver->motions, even);
    list_resize(&solver->displacements, even);
    list_resize(&solver->rims, even);
    list_resize(&solver->drives, even);
    list_resize(&solver->moves, even);
    solver->resistances.count = solver->grips.count = 0;
    solver->has_drag = false;
    solver->least_max_speed = (float)MAX_SPEED;
    double kick = with_forces ? solver->kick : 0;
    float least_cap = with_forces ? 0 : INFINITY;
    load_ground(solver, 0);
    load_ground(solver, even - 1);
    for (uint32_t index = 1, fetching = count_to_prefetch(world); index < count; index++) {
        if (index < fetching)
            prefetch_ahead(world, index, false);
        load_body(world, index, kick, least_cap);
        if (with_forces)
            solver_forget_body(world, solver->movers.items[index]);
    }
}

// Storing

static inline Quad quad_significant(Quad quad) {
    return (Quad)((QuadMask)quad & ((Quad)((QuadMask)quad & INT32_MAX) > NEGLIGIBLE));
}

static void store_grip(World *world, uint32_t index, uint32_t mover) {
    const Solver *solver = &world->solver;
    Quad impulse = quad_significant(solver->grips.items[index].impulse *
                                    (float)(solver->substep / solver->kick));
    if (world->terms[mover].floor_static > 0)
        world->inputs[mover].floor_impulse = (FloatVec){impulse[0], impulse[1]};
}

static inline Quad medium_change_of(const Solver *solver, uint32_t index) {
    return solver->resistances.count ? solver->medium_changes.items[index] : (Quad){0};
}

void solver_store_changes(World *world, uint32_t index, Twist change) {
    uint32_t mover = world->solver.movers.items[index];
    TickVelocity *velocity = &world->velocities[mover];
    const Rigid *rigid = mover_rigid(world, mover);
    Quad medium = medium_change_of(&world->solver, index);
    if (world->solver.grips.count)
        store_grip(world, index, mover);
    mover_add_contact(
        world, mover,
        vec_sub(vec_add_scaled(change.linear, world->terms[mover].accel, -world->tick),
                (Vec){medium[0], medium[1]}));
    velocity->spin_medium = medium[2] / world->bodies[mover].radius;
    velocity->spin_contact =
        (float)(change.angular - velocity->spin_medium -
                (rigid ? rigid->torque * rigid->inverse_inertia * world->tick : 0));
}

// A body that the solver sent beyond its broad-phase circle must be searched for again. Up to 3% of
// its radius is let pass, since that can cause no more overlap than that.
#define ESCAPE_MARGIN (CONTACT_MARGIN + 0.03)

static __attribute__((noinline)) void check_escape(World *world, uint32_t mover, Quad move) {
    const Body *body = &world->bodies[mover];
    if (packed_length2(quad_widen(move)) >
        square(body_reach(body, world->tick) + (ESCAPE_MARGIN - CONTACT_MARGIN - 1) * body->radius))
        list_push(&world->escaped, mover);
}

// As solver_store_changes, and the rest. Nothing has struck it yet in this tick.
INLINE void store_body(World *world, size_t index, size_t mover, float tick, float substeps) {
    const Solver *solver = &world->solver;
    Body *body = &world->bodies[mover];
    Spin *spin = &world->spins[mover];
    TickVelocity *velocity = &world->velocities[mover];
    float inverse_radius = solver->rims.items[index].x;
    Quad end = quad_significant(quad_load(&solver->motions.items[index])),
         start = start_motion(world, mover), move = solver->moves.items[index],
         medium = medium_change_of(solver, index),
         given = end - start - solver->drives.items[index] * substeps - medium;
    if (__builtin_expect(packed_length2(quad_widen(move - start * tick)) >
                             square(ESCAPE_MARGIN * body->radius),
                         false))
        check_escape(world, (uint32_t)mover, move);
    if (solver->grips.count)
        store_grip(world, (uint32_t)index, (uint32_t)mover);
    velocity->contact = (FloatVec){given[0], given[1]};
    velocity->spin_contact = given[2] * inverse_radius;
    velocity->spin_medium = medium[2] * inverse_radius;
    velocity->end = (Vec){end[0], end[1]};
    body->travel = (Vec){move[0], move[1]};

    double omega = end[2] / body->radius;
    uint32_t flags = body->flags | BODY_CONSTRAINED | BODY_HAS_CONTACT_CHANGE;
    if (flags & BODY_RIGID) {
        spin->omega = significant(move[2]) / ((double)body->radius * world->tick);
        world->rigids[mover].omega_change = omega - spin->omega;
    } else if (flags & BODY_SPINS) {
        // The angle goes on at the mean of the old rate and the new.
        spin->angle += (spin->omega - omega) * (0.5 * world->tick);
        spin->omega = omega;
        flags |= BODY_ROTATING;
    }
    body->flags = flags;
}

// A mover that nothing acted on keeps its free flight, which is the more exact.
CLONED void solver_bodies_store(World *world) {
    const Solver *solver = &world->solver;
    uint32_t fetching = count_to_prefetch(world), count = solver->movers.count;
    float tick = (float)world->tick, substeps = (float)solver->substeps;
    for (uint32_t first = 1; first < count; first += CHUNK) {
        uint64_t moved = 0;
        for (uint32_t index = first; index < first + CHUNK && index < count; index++)
            moved |= (uint64_t)(solver->acted_on.items[index] &
                                (solver->motions.items[index].inverse_mass > 0))
                     << (index - first);
        EACH_BIT (lane, moved) {
            uint32_t index = first + lane;
            if (index < fetching)
                prefetch_ahead(world, index, true);
            store_body(world, index, solver->movers.items[index], tick, substeps);
        }
    }
}
