#include "physics/contact_geometry.h"
#include "physics/joints.h"
#include "physics/walls.h"

// A tick has as many substeps as it takes to reach this rate. So one set of constants suits every
// tick rate.
#define MIN_SUBSTEP_RATE 240 // Hz
#define CONTACT_HERTZ 36.0
#define CONTACT_DAMPING 10.0    // times critical
#define MAX_PUSH_OUT_SPEED 3.0F // m/s

// Results smaller than this are dropped before they can decay into slow, denormal floats.
#define NEGLIGIBLE 1e-12F

void solver_init(Solver *solver, const SolveKernels *kernels, uint32_t rate) {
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
    list_free(&solver->joints);
    list_free(&solver->sources);
    for (int i = 0; i < COLOURS; i++)
        list_free(&solver->colours[i].batches);
}

void solver_begin(Solver *solver, uint32_t most_movers) {
    list_reserve(&solver->movers, most_movers + 2);
    list_clear_to(&solver->movers, 1);
    list_clear_to(&solver->colours_taken, most_movers + 1);
    solver->sources.count = 0;
    for (int i = 0; i < COLOURS; i++)
        solver->colours[i].batches.count = solver->colours[i].lanes = 0;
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
    float substep = (float)solver->substep;
    medium->damping[lane] = terms->damping * substep;
    medium->drag[lane] = terms->drag * substep;
    if (terms->floor_static == 0)
        return;
    medium->kinetic_limit[lane] = terms->floor * substep;
    medium->static_limit[lane] = terms->floor_static * substep;
    medium->floor_limit[lane] =
        vec_is_zero(body->velocity) ? medium->static_limit[lane] : medium->kinetic_limit[lane];
    if (body->flags & BODY_WAS_CONSTRAINED) {
        medium->floor_impulse_x[lane] = world->inputs[mover].floor_impulse.x;
        medium->floor_impulse_y[lane] = world->inputs[mover].floor_impulse.y;
    }
}

// Returns whether any body is on a floor with friction.
static bool load_bodies(World *world) {
    Solver *solver = &world->solver;
    uint32_t batches = (solver->movers.count + BATCH_WIDTH - 1) / BATCH_WIDTH;
    list_clear_to(&solver->motions, batches * BATCH_WIDTH);
    list_resize(&solver->displacements, solver->motions.count);
    list_clear_to(&solver->bodies, batches);
    solver->media.count = 0;
    bool has_floor = false;
    for (uint32_t index = 1; index < solver->movers.count; index++) {
        uint32_t mover = mover_with_prefetch(world, index);
        const ForceTerms *terms = &world->terms[mover];
        const Body *body = &world->bodies[mover];
        double rim = body->flags & BODY_SPINS ? world->spins[mover].omega * body->radius : 0;
        solver->motions.items[index] = (SolverBody){
            (float)body->velocity.x, (float)body->velocity.y, (float)rim, body->inverse_mass};
        BodyBatch *batch = &solver->bodies.items[index / BATCH_WIDTH];
        uint32_t lane = index % BATCH_WIDTH;
        batch->force_change_x[lane] = (float)(terms->accel.x * solver->substep);
        batch->force_change_y[lane] = (float)(terms->accel.y * solver->substep);
        batch->max_speed[lane] = terms->max_speed;
        if (terms->resisted || terms->max_speed < MAX_SPEED)
            load_medium(world, index);
        has_floor |= terms->floor_static > 0;
    }
    return has_floor;
}

// A contact acts as a spring of angular frequency ω and damping ratio ζ, integrated by implicit
// Euler over a substep h. With a1 = 2ζ + hω and a2 = hω × a1,
//
//     bias_rate = ω / a1        mass_scale = a2 / (1 + a2)        impulse_scale = 1 / (1 + a2)
//
// and the two scales always add up to 1. As ω → ∞ they tend to 1/h, 1 and 0: a rigid contact that
// removes its overlap in one substep. As ω → 0, mass_scale → 0, and the contact does nothing.
static Softness contact_softness(double substep) {
    double omega = 2 * PI * CONTACT_HERTZ, a1 = 2 * CONTACT_DAMPING + substep * omega;
    double a2 = substep * omega * a1;
    return (Softness){(float)(omega / a1), (float)(a2 / (1 + a2)), (float)(1 / (1 + a2))};
}

static void run_pass(Solver *solver, const SolverView *view, ContactPass *pass) {
    for (int i = 0; i < COLOURS; i++)
        if (solver->colours[i].batches.count)
            pass(view, solver->colours[i].batches.items, solver->colours[i].batches.count);
}

// Leapfrog integration: positions run half a substep ahead of velocities, and are brought back at
// the end. Each force is then taken in the middle of its substep, which is exact for a constant
// force and conserves a pendulum's energy.
static void run_substeps(Solver *solver, bool has_floor) {
    const SolveKernels *kernels = solver->kernels;
    SolverView view = {
        .motions = solver->motions.items,
        .displacements = solver->displacements.items,
        .bodies = solver->bodies.items,
        .media = solver->media.count ? solver->media.items : NULL,
        .body_batches = solver->bodies.count,
        .substep = (float)solver->substep,
        .max_push_out_speed = MAX_PUSH_OUT_SPEED,
        .softness = contact_softness(solver->substep),
    };
    kernels->integrate_positions(&view, view.substep / 2);
    run_pass(solver, &view, kernels->update_contacts);
    joints_update(solver);
    for (uint32_t i = 0; i < solver->substeps; i++) {
        kernels->integrate_velocities(&view);
        run_pass(solver, &view, kernels->warm_start);
        joints_warm_start(solver);

        joints_solve(solver);
        run_pass(solver, &view, kernels->solve_contacts);
        if (has_floor)
            kernels->solve_floor(&view);

        kernels->integrate_positions(&view, view.substep);
        joints_update(solver);

        joints_relax(solver);
        run_pass(solver, &view, kernels->relax);
        if (has_floor)
            kernels->solve_floor(&view);
    }
    kernels->integrate_positions(&view, -view.substep / 2);
}

static float significant(float value) {
    return fabsf(value) > NEGLIGIBLE ? value : 0;
}

static void report_contact(World *world, ContactSource source, const ContactBatch *batch,
                           uint32_t lane) {
    const uint32_t *movers = world->solver.movers.items;
    uint32_t key = world->caches.entries.items[source.cache].keys[source.slot];
    ContactGeometry contact = {
        .a = movers[batch->a[lane]],
        .b = batch->b[lane] ? movers[batch->b[lane]] : segment_with_key(world, key) | SEGMENT_BIT,
        .normal = {batch->normal_x[lane], batch->normal_y[lane]},
    };
    contact_report(world, &contact, 0, source.slot, batch->total_normal_impulse[lane]);
}

static void store_contacts(World *world) {
    const Colour *colours = world->solver.colours;
    ContactCache *entries = world->caches.entries.items;
    bool *acted_on = world->solver.acted_on.items;
    const ContactSource *sources = world->solver.sources.items;
    for (uint32_t i = 0, count = world->solver.sources.count; i < count; i++) {
        if (i + 2 * PREFETCH_AHEAD < count)
            cache_prefetch(&entries[sources[i + 2 * PREFETCH_AHEAD].cache]);
        ContactSource source = sources[i];
        const ContactBatch *batch =
            &colours[source.colour].batches.items[source.position / BATCH_WIDTH];
        uint32_t lane = source.position % BATCH_WIDTH;
        ContactCache *cache = &entries[source.cache];
        cache->impulses[source.slot].normal = significant(batch->normal_impulse[lane]);
        cache->impulses[source.slot].tangent = significant(batch->tangent_impulse[lane]);
        bool loaded = batch->total_normal_impulse[lane] > 0,
             acted = loaded | (batch->separation[lane] < 0);
        // Marks both bodies as acted on. For a contact that did nothing the indices become 0, which
        // marks the ground instead. That is harmless, and saves a branch.
        acted_on[batch->a[lane] * acted] = acted_on[batch->b[lane] * acted] = true;
        if (loaded & ~(cache->reported >> source.slot))
            report_contact(world, source, batch, lane);
    }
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

    Vec given =
        vec_add_scaled(vec_sub(end, body->velocity), world->terms[mover].accel, -world->tick);
    if (solver->media.count) {
        const MediumBatch *medium = &solver->media.items[index / BATCH_WIDTH];
        given = vec_sub(given, (Vec){medium->medium_change_x[lane], medium->medium_change_y[lane]});
        if (world->terms[mover].floor_static > 0)
            world->inputs[mover].floor_impulse =
                (FloatVec){significant(medium->floor_impulse_x[lane]),
                           significant(medium->floor_impulse_y[lane])};
    }
    mover_add_contact(world, mover, given);

    if (body->flags & BODY_SPINS)
        mover_set_omega(world, mover, significant(motion.rim) / body->radius, 0.5);
}

void colour_close_batch(Colour *colour) {
    for (; colour->lanes % BATCH_WIDTH; colour->lanes++)
        batch_set(&colour->batches.items[colour->lanes / BATCH_WIDTH], colour->lanes % BATCH_WIDTH,
                  &(ContactConstraint){0});
    colour->batches.count = colour->lanes / BATCH_WIDTH;
}

void solver_run(World *world) {
    Solver *solver = &world->solver;
    joints_prepare(world);
    if (solver->movers.count == 1)
        return;
    for (int i = 0; i < COLOURS; i++)
        colour_close_batch(&solver->colours[i]);
    run_substeps(solver, load_bodies(world));

    list_clear_to(&solver->acted_on, solver->movers.count);
    store_contacts(world);
    joints_finish(world);
    // A mover that nothing acted on keeps its free flight, which is the more exact.
    for (uint32_t index = 1; index < solver->movers.count; index++) {
        world->colliders[mover_with_prefetch(world, index)].solver = 0;
        if (solver->acted_on.items[index] && solver->motions.items[index].inverse_mass > 0)
            store_body(world, index);
    }
}
