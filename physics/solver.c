#include "physics/colours.h"
#include "physics/contact_reports.h"
#include "physics/iterated_links.h"
#include "physics/manifolds.h"
#include "physics/rigid.h"
#include "physics/walls.h"

// A tick has as many substeps as it takes to reach this rate. So one set of constants suits every
// tick rate.
#define MIN_SUBSTEP_RATE 240 // Hz
#define CONTACT_HERTZ 36.0
#define CONTACT_DAMPING 10.0    // times critical
#define MAX_PUSH_OUT_SPEED 3.0F // m/s
#define JOINT_HERTZ 80.0
#define JOINT_DAMPING 2.0

void solver_init(Solver *solver, const Kernels *kernels, uint32_t rate) {
    uint32_t substeps = (MIN_SUBSTEP_RATE + rate - 1) / rate;
    *solver =
        (Solver){.kernels = kernels, .substeps = substeps, .substep = 1.0 / (rate * substeps)};
}

void solver_free(Solver *solver) {
    list_free(&solver->movers);
    list_free(&solver->colours_taken);
    list_free(&solver->acted_on);
    list_free(&solver->motions);
    list_free(&solver->displacements);
    list_free(&solver->bodies);
    list_free(&solver->media);
    list_free(&solver->spins);
    list_free(&solver->rims);
    list_free(&solver->sources);
    list_free(&solver->manifold_sources);
    list_free(&solver->joint_sources);
    for (int i = 0; i < COLOURS; i++) {
        list_free(&solver->colours[i].batches);
        list_free(&solver->colours[i].manifolds);
        list_free(&solver->colours[i].joints);
    }
}

void solver_begin(Solver *solver, uint32_t most_movers, double kick, uint32_t kicks) {
    solver->kick = kick;
    solver->kicks = kicks;
    list_reserve(&solver->movers, most_movers + 2);
    list_clear_to(&solver->movers, 1);
    list_clear_to(&solver->colours_taken, most_movers + 1);
    solver->sources.count = solver->manifold_sources.count = solver->joint_sources.count = 0;
    for (Colour *colour = solver->colours; colour < solver->colours + COLOURS; colour++)
        colour->lanes = colour->manifold_lanes = colour->joints.count = 0;
}

// The solver's bodies are in the order of the grid, so their movers are scattered in memory.
static inline uint32_t mover_with_prefetch(const World *world, uint32_t index) {
    const IndexList *movers = &world->solver.movers;
    if (index + PREFETCH_AHEAD < movers->count) {
        uint32_t ahead = movers->items[index + PREFETCH_AHEAD];
        __builtin_prefetch(&world->bodies[ahead]);
        __builtin_prefetch(&world->terms[ahead].accel);
        __builtin_prefetch(&world->terms[ahead].resisted);
        __builtin_prefetch(&world->spins[ahead]);
        __builtin_prefetch(&world->colliders[ahead].solver);
        __builtin_prefetch(&world->velocities[ahead].end);
    }
    return movers->items[index];
}

static void load_medium(World *world, uint32_t index) {
    Solver *solver = &world->solver;
    uint32_t mover = solver->movers.items[index], lane = index % BATCH_WIDTH;
    if (!solver->media.count)
        list_clear_to(&solver->media, solver->bodies.count);
    MediumBatch *medium = &solver->media.items[index / BATCH_WIDTH];
    const ForceTerms *terms = &world->terms[mover];
    const Body *body = &world->bodies[mover];
    float substep = (float)solver->kick, scale = (float)(solver->kick / solver->substep);
    medium->damping[lane] = terms->damping * substep;
    medium->drag[lane] = terms->drag * substep;
    if (terms->floor_static == 0)
        return;
    medium->kinetic_limit[lane] = terms->floor * substep;
    medium->static_limit[lane] = terms->floor_static * substep;
    medium->floor_limit[lane] =
        vec_is_zero(body->velocity) ? medium->static_limit[lane] : medium->kinetic_limit[lane];
    if (body->flags & BODY_WAS_CONSTRAINED) {
        medium->floor_impulse_x[lane] = world->inputs[mover].floor_impulse.x * scale;
        medium->floor_impulse_y[lane] = world->inputs[mover].floor_impulse.y * scale;
    }
}

// Returns the speed of its rim.
static float load_rigid(World *world, uint32_t index, bool with_torque) {
    Solver *solver = &world->solver;
    uint32_t mover = solver->movers.items[index], lane = index % BATCH_WIDTH;
    if (!solver->spins.count)
        list_clear_to(&solver->spins, solver->bodies.count);
    SpinBatch *spin = &solver->spins.items[index / BATCH_WIDTH];
    const Rigid *rigid = world->rigids[mover];
    const ForceTerms *terms = &world->terms[mover];
    double radius = world->bodies[mover].radius,
           lever = terms->floor_static > 0 ? mover_floor_lever(world, mover) * radius * solver->kick
                                           : 0;
    spin->torque_change[lane] =
        with_torque ? (float)(rigid->torque * rigid->inverse_inertia * radius * solver->kick) : 0;
    spin->damping[lane] = (float)lesser(terms->damping * solver->kick, 1);
    spin->kinetic_limit[lane] = (float)(terms->floor * lever);
    spin->static_limit[lane] = (float)(terms->floor_static * lever);
    spin->floor_limit[lane] =
        rigid->omega_start == 0 ? spin->static_limit[lane] : spin->kinetic_limit[lane];
    return (float)(rigid->omega_start * radius);
}

static void load_rims(World *world) {
    Solver *solver = &world->solver;
    list_resize(&solver->rims, solver->movers.count);
    solver->rims.items[0] = (FloatVec){0, 0};
    for (uint32_t index = 1; index < solver->movers.count; index++) {
        uint32_t mover = solver->movers.items[index];
        solver->rims.items[index] =
            (FloatVec){1 / world->bodies[mover].radius, mover_rim_inverse_mass(world, mover)};
    }
}

void solver_load(World *world, bool with_forces) {
    Solver *solver = &world->solver;
    solver->colour_count = 0;
    for (uint32_t i = 0; i < COLOURS; i++) {
        Colour *colour = &solver->colours[i];
        colour_close_batches(colour);
        if (colour->lanes || colour->manifold_lanes || colour->joints.count)
            solver->colour_count = i + 1;
    }
    solver->has_contacts = solver->colour_count;
    uint32_t batches = (solver->movers.count + BATCH_WIDTH - 1) / BATCH_WIDTH;
    list_clear_to(&solver->motions, batches * BATCH_WIDTH);
    list_resize(&solver->displacements, solver->motions.count);
    list_clear_to(&solver->bodies, batches);
    solver->media.count = solver->spins.count = 0;
    bool has_floor = false;
    double kick = with_forces ? solver->kick : 0;
    for (uint32_t index = 1; index < solver->movers.count; index++) {
        uint32_t mover = mover_with_prefetch(world, index);
        const ForceTerms *terms = &world->terms[mover];
        const Body *body = &world->bodies[mover];
        double rim = body->flags & BODY_SPINS ? world->spins[mover].omega * body->radius : 0;
        if (body->flags & BODY_RIGID)
            rim = load_rigid(world, index, with_forces);
        solver->motions.items[index] = (SolverBody){
            (float)body->velocity.x, (float)body->velocity.y, (float)rim, body->inverse_mass};
        BodyBatch *batch = &solver->bodies.items[index / BATCH_WIDTH];
        uint32_t lane = index % BATCH_WIDTH;
        batch->force_change_x[lane] = (float)(terms->accel.x * kick);
        batch->force_change_y[lane] = (float)(terms->accel.y * kick);
        batch->max_speed[lane] = with_forces ? terms->max_speed : INFINITY;
        if (terms->resisted || terms->max_speed < MAX_SPEED)
            load_medium(world, index);
        has_floor |= terms->floor_static > 0;
    }
    solver->has_floor = has_floor;
    if (solver->manifold_sources.count || solver->joint_sources.count)
        load_rims(world);
}

// A contact acts as a spring of angular frequency ω and damping ratio ζ, integrated by implicit
// Euler over a substep h. With a1 = 2ζ + hω and a2 = kick × ω × a1,
//
//     bias_rate = ω / a1        mass_scale = a2 / (1 + a2)        impulse_scale = 1 / (1 + a2)
//
// and the two scales always add up to 1. As ω → ∞ they tend to 1/h, 1 and 0: a rigid contact that
// removes its overlap in one substep. As ω → 0, mass_scale → 0, and the contact does nothing.
static Softness softness_of(double hertz, double damping, double substep, double kick) {
    double omega = 2 * PI * hertz, a1 = 2 * damping + substep * omega;
    double a2 = kick * omega * a1;
    return (Softness){(float)(omega / a1), (float)(a2 / (1 + a2)), (float)(1 / (1 + a2))};
}

SolverView solver_view(Solver *solver) {
    double substep = solver->kick * solver->kicks;
    return (SolverView){
        .motions = solver->motions.items,
        .displacements = solver->displacements.items,
        .rims = solver->rims.items,
        .bodies = solver->bodies.items,
        .media = solver->media.count ? solver->media.items : NULL,
        .spins = solver->spins.count ? solver->spins.items : NULL,
        .body_batches = solver->bodies.count,
        .substep = (float)substep,
        .kick = (float)solver->kick,
        .arrival = solver->kicks == 1,
        .max_push_out_speed = MAX_PUSH_OUT_SPEED,
        .softness = softness_of(CONTACT_HERTZ, CONTACT_DAMPING, substep, solver->kick),
        .joint_softness = softness_of(JOINT_HERTZ, JOINT_DAMPING, substep, solver->kick),
    };
}

#define EACH_COLOUR(colour, solver)                                                                \
    for (Colour *colour = (solver)->colours; colour < (solver)->colours + (solver)->colour_count;  \
         colour++)

// Any of the passes may be NULL.
static void run_pass(Solver *solver, const SolverView *view, ContactPass *discs,
                     ManifoldPass *manifolds, JointPass *joints) {
    EACH_COLOUR (colour, solver) {
        if (discs && colour->batches.count)
            discs(view, colour->batches.items, colour->batches.count);
        if (manifolds && colour->manifolds.count)
            manifolds(view, colour->manifolds.items, colour->manifolds.count);
        if (joints && colour->joints.count)
            joints(view, colour->joints.items, colour->joints.count);
    }
}

static void solve_floor(Solver *solver, const SolverView *view) {
    if (solver->has_floor)
        solver->kernels->solve->solve_floor(view);
    if (solver->has_floor && view->spins)
        solver->kernels->rigid->solve_floor(view);
}

void solver_prepare(Solver *solver, const SolverView *view) {
    run_pass(solver, view, NULL, solver->kernels->rigid->prepare, solver->kernels->joint->prepare);
}

void solver_warm_start(Solver *solver, const SolverView *view) {
    const Kernels *kernels = solver->kernels;
    kernels->solve->integrate_velocities(view);
    if (view->spins)
        kernels->rigid->integrate_spins(view);
    run_pass(solver, view, kernels->solve->warm_start, kernels->rigid->warm_start,
             kernels->joint->warm_start);
}

void solver_solve(Solver *solver, const SolverView *view) {
    const Kernels *kernels = solver->kernels;
    run_pass(solver, view, kernels->solve->solve_contacts, kernels->rigid->solve,
             kernels->joint->solve);
    solve_floor(solver, view);
}

void solver_relax(Solver *solver, const SolverView *view) {
    const Kernels *kernels = solver->kernels;
    run_pass(solver, view, kernels->solve->relax, kernels->rigid->relax, kernels->joint->relax);
    run_pass(solver, view, NULL, NULL, kernels->joint->tally);
    solve_floor(solver, view);
}

void solver_bounce(Solver *solver, const SolverView *view) {
    run_pass(solver, view, NULL, solver->kernels->rigid->bounce, NULL);
}

// The discs' contacts are brought up to date by the next `relax`.
void solver_move(Solver *solver, const SolverView *view, float seconds, bool updates_rigid) {
    const Kernels *kernels = solver->kernels;
    kernels->solve->integrate_positions(view, seconds);
    if (view->spins)
        kernels->rigid->integrate_turns(view, seconds);
    EACH_COLOUR (colour, solver) {
        if (updates_rigid && colour->manifolds.count)
            kernels->rigid->update(view, colour->manifolds.items, colour->manifolds.count, seconds);
        if (updates_rigid && colour->joints.count)
            kernels->joint->update(view, colour->joints.items, colour->joints.count, seconds);
    }
}

// Leapfrog integration: positions run half a substep ahead of velocities, and are brought back at
// the end. Each force is then taken in the middle of its substep, which is exact for a constant
// force.
static void run_substeps(Solver *solver) {
    SolverView view = solver_view(solver);
    solver_prepare(solver, &view);
    solver_move(solver, &view, view.substep / 2, true);
    run_pass(solver, &view, solver->kernels->solve->update_contacts, NULL, NULL);
    for (uint32_t i = 0; i < solver->substeps; i++) {
        solver_warm_start(solver, &view);
        solver_solve(solver, &view);
        solver_move(solver, &view, view.substep, true);
        solver_relax(solver, &view);
    }
    solver_move(solver, &view, -view.substep / 2, false);
    solver_bounce(solver, &view);
}

static void report_contact(World *world, Source source, const ContactBatch *batch, uint32_t lane) {
    const uint32_t *movers = world->solver.movers.items;
    uint32_t key = world->caches.entries.items[source.owner].keys[source.detail];
    ContactGeometry contact = {
        .a = movers[batch->a[lane]],
        .b = batch->b[lane] ? movers[batch->b[lane]] : segment_with_key(world, key) | SEGMENT_BIT,
        .normal = {batch->normal_x[lane], batch->normal_y[lane]},
    };
    contact_report(world, &contact, 0, source.detail,
                   batch->total_normal_impulse[lane] * (double)world->solver.kicks);
}

void solver_store_contacts(World *world) {
    list_clear_to(&world->solver.acted_on, world->solver.movers.count);
    float scale = (float)(world->solver.substep / world->solver.kick);
    const Colour *colours = world->solver.colours;
    ContactCache *entries = world->caches.entries.items;
    bool *acted_on = world->solver.acted_on.items;
    const Source *sources = world->solver.sources.items;
    for (uint32_t i = 0, count = world->solver.sources.count; i < count; i++) {
        if (i + 2 * PREFETCH_AHEAD < count)
            cache_prefetch(&entries[sources[i + 2 * PREFETCH_AHEAD].owner]);
        Source source = sources[i];
        const ContactBatch *batch =
            &colours[source.colour].batches.items[source.position / BATCH_WIDTH];
        uint32_t lane = source.position % BATCH_WIDTH;
        ContactCache *cache = &entries[source.owner];
        cache->impulses[source.detail].normal = significant(batch->normal_impulse[lane] * scale);
        cache->impulses[source.detail].tangent = significant(batch->tangent_impulse[lane] * scale);
        bool loaded = batch->total_normal_impulse[lane] > 0,
             acted = loaded | (batch->separation[lane] < 0);
        // Marks both bodies as acted on. For a contact that did nothing the indices become 0, which
        // marks the ground instead. That is harmless, and saves a branch.
        acted_on[batch->a[lane] * acted] = acted_on[batch->b[lane] * acted] = true;
        if (loaded & ~(cache->reported >> source.detail))
            report_contact(world, source, batch, lane);
    }
    manifolds_store(world);
    iterated_links_store(world);
}

// What the forces and the medium did not give, contacts and links did.
inline __attribute__((always_inline)) void solver_store_changes(World *world, uint32_t index,
                                                                Twist change) {
    const Solver *solver = &world->solver;
    uint32_t mover = solver->movers.items[index], lane = index % BATCH_WIDTH;
    TickVelocity *velocity = &world->velocities[mover];
    Vec given = vec_add_scaled(change.linear, world->terms[mover].accel, -world->tick);
    if (solver->media.count) {
        const MediumBatch *medium = &solver->media.items[index / BATCH_WIDTH];
        given = vec_sub(given, (Vec){medium->medium_change_x[lane], medium->medium_change_y[lane]});
        if (world->terms[mover].floor_static > 0) {
            float scale = (float)(solver->substep / solver->kick);
            world->inputs[mover].floor_impulse =
                (FloatVec){significant(medium->floor_impulse_x[lane] * scale),
                           significant(medium->floor_impulse_y[lane] * scale)};
        }
    }
    mover_add_contact(world, mover, given);
    if (world->bodies[mover].flags & BODY_RIGID) {
        const Rigid *rigid = world->rigids[mover];
        velocity->spin_medium = solver->spins.items[index / BATCH_WIDTH].medium_change[lane] /
                                world->bodies[mover].radius;
        change.angular -=
            velocity->spin_medium + rigid->torque * rigid->inverse_inertia * world->tick;
    }
    velocity->spin_contact = (float)change.angular;
}

static void store_body(World *world, uint32_t index) {
    const Solver *solver = &world->solver;
    uint32_t mover = solver->movers.items[index], lane = index % BATCH_WIDTH;
    const BodyBatch *batch = &solver->bodies.items[index / BATCH_WIDTH];
    SolverBody motion = solver->motions.items[index];
    Body *body = &world->bodies[mover];

    Vec end = {significant(motion.x), significant(motion.y)},
        move = {batch->move_x[lane], batch->move_y[lane]};
    // A body that the solver sent beyond its broad-phase circle must be searched for again. Up to
    // 3% of its radius is let pass, since that can cause no more overlap than that.
    if (vec_length2(move) > square(body_reach(body, world->tick) - 0.97 * body->radius))
        list_push(&world->escaped, mover);
    body->travel = move;
    body->flags |= BODY_CONSTRAINED;
    world->velocities[mover].end = end;

    double omega = significant(motion.rim) / body->radius;
    solver_store_changes(
        world, index,
        (Twist){vec_sub(end, body->velocity), omega - mover_start_omega(world, mover)});
    if (body->flags & BODY_RIGID) {
        double mean = significant(solver->spins.items[index / BATCH_WIDTH].turn[lane]) /
                      (body->radius * world->tick);
        world->spins[mover].omega = mean;
        world->rigids[mover]->omega_change = omega - mean;
    } else if (body->flags & BODY_SPINS) {
        mover_set_omega(world, mover, omega, 0.5);
    }
}

void colour_close_batches(Colour *colour) {
    for (; colour->lanes % BATCH_WIDTH; colour->lanes++)
        batch_set(&colour->batches.items[colour->lanes / BATCH_WIDTH], colour->lanes % BATCH_WIDTH,
                  &(ContactConstraint){0});
    for (; colour->manifold_lanes % BATCH_WIDTH; colour->manifold_lanes++)
        manifold_batch_set(&colour->manifolds.items[colour->manifold_lanes / BATCH_WIDTH],
                           colour->manifold_lanes % BATCH_WIDTH, 0, 0, &(ManifoldConstraint){0});
    colour->batches.count = colour->lanes / BATCH_WIDTH;
    colour->manifolds.count = colour->manifold_lanes / BATCH_WIDTH;
}

void solver_run(World *world) {
    Solver *solver = &world->solver;
    if (solver->movers.count == 1)
        return;
    solver_load(world, true);
    run_substeps(solver);
    solver_store_contacts(world);
    // A mover that nothing acted on keeps its free flight, which is the more exact.
    for (uint32_t index = 1; index < solver->movers.count; index++) {
        world->colliders[mover_with_prefetch(world, index)].solver = 0;
        if (solver->acted_on.items[index] && solver->motions.items[index].inverse_mass > 0)
            store_body(world, index);
    }
}
