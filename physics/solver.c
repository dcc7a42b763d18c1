#include "physics/colours.h"
#include "physics/contact_geometry.h"
#include "physics/contacts.h"
#include "physics/iterated_links.h"
#include "physics/manifolds.h"
#include "physics/mesh_accounts.h"
#include "physics/rigid.h"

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
    solver->joint_sources.count = 0;
    for (Colour *colour = solver->colours; colour < solver->colours + COLOURS; colour++)
        colour->lanes = colour->manifold_lanes = colour->batches.count = colour->manifolds.count =
            colour->joints.count = 0;
}

// The solver's bodies are in the order of the grid, so their movers are scattered in memory.
static inline uint32_t mover_with_prefetch(const World *world, uint32_t index) {
    const IndexList *movers = &world->solver.movers;
    if (index + 2 * PREFETCH_AHEAD < movers->count && world->count > FITS_THE_INNER_CACHE) {
        uint32_t ahead = movers->items[index + PREFETCH_AHEAD];
        __builtin_prefetch(&world->bodies[ahead]);
        __builtin_prefetch(&world->terms[ahead].accel);
        __builtin_prefetch(&world->terms[ahead].resisted);
        __builtin_prefetch(&world->spins[ahead]);
        __builtin_prefetch(&world->colliders[ahead].solver);
        __builtin_prefetch(&world->velocities[ahead].end);
        if (world->awake_rigid_count) {
            __builtin_prefetch(&world->rigids[movers->items[index + 2 * PREFETCH_AHEAD]]);
            __builtin_prefetch(world->rigids[ahead]);
        }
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
    double radius = world->bodies[mover].radius;
    solver->rims.items[index].y = (float)(rigid->inverse_inertia * radius * radius);
    if (with_torque && rigid->torque != 0)
        spin->torque_change[lane] =
            (float)(rigid->torque * rigid->inverse_inertia * radius * solver->kick);
    spin->damping[lane] = (float)lesser(terms->damping * solver->kick, 1);
    if (terms->floor_static > 0) {
        double lever = mover_floor_lever(world, mover) * radius * solver->kick;
        spin->kinetic_limit[lane] = (float)(terms->floor * lever);
        spin->static_limit[lane] = (float)(terms->floor_static * lever);
        spin->floor_limit[lane] =
            rigid->omega_start == 0 ? spin->static_limit[lane] : spin->kinetic_limit[lane];
    }
    return (float)(rigid->omega_start * radius);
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
    uint32_t batches = (solver->movers.count + BATCH_WIDTH - 1) / BATCH_WIDTH;
    list_resize(&solver->motions, batches * BATCH_WIDTH);
    for (uint32_t index = solver->movers.count; index < solver->motions.count; index++)
        solver->motions.items[index] = (SolverBody){0};
    solver->motions.items[0] = (SolverBody){0};
    list_resize(&solver->rims, solver->movers.count);
    solver->rims.items[0] = (FloatVec){0, 0};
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
        solver->rims.items[index] = (FloatVec){1 / body->radius, body_rim_inverse_mass(body)};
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

SolverView solver_view(World *world) {
    const Solver *solver = &world->solver;
    double substep = solver->kick * solver->kicks;
    return (SolverView){
        .motions = solver->motions.items,
        .touches = world->touches.list.items,
        .displacements = solver->displacements.items,
        .rims = solver->rims.items,
        .bodies = solver->bodies.items,
        .media = solver->media.count ? solver->media.items : NULL,
        .spins = solver->spins.count ? solver->spins.items : NULL,
        .body_batches = solver->bodies.count,
        .substep = (float)substep,
        .kick = (float)solver->kick,
        .recall_scale = (float)(solver->kick / solver->substep),
        .arrival = solver->kicks == 1,
        .max_push_out_speed = MAX_PUSH_OUT_SPEED,
        .softness = softness_of(CONTACT_HERTZ, CONTACT_DAMPING, substep, solver->kick),
        .joint_softness = softness_of(JOINT_HERTZ, JOINT_DAMPING, substep, solver->kick),
    };
}

#define EACH_COLOUR(colour, solver)                                                                \
    for (Colour *colour = (solver)->colours; colour < (solver)->colours + (solver)->colour_count;  \
         colour++)

// One step for each kind of batch. Any may be NULL.
typedef struct {
    ContactPass *discs;
    ManifoldPass *manifolds;
    JointPass *joints;
} Pass;

// Batches take all the passes a few at a time, while they are in the cache.
enum { BATCHES_AT_ONCE = 12 };

#define RUN_ON(list, kind)                                                                         \
    for (uint32_t first = 0, left = (list).count; first < (list).count;                            \
         first += BATCHES_AT_ONCE, left -= BATCHES_AT_ONCE)                                        \
        for (const Pass *pass = passes; pass < passes + count; pass++)                             \
            if (pass->kind)                                                                        \
    pass->kind(view, (list).items + first, left < BATCHES_AT_ONCE ? left : BATCHES_AT_ONCE)

static void run_passes(Solver *solver, const SolverView *view, const Pass *passes, size_t count) {
    EACH_COLOUR (colour, solver) {
        RUN_ON(colour->batches, discs);
        RUN_ON(colour->manifolds, manifolds);
        RUN_ON(colour->joints, joints);
    }
}

#define RUN(...) run_passes(solver, view, (Pass[]){__VA_ARGS__}, COUNT_OF(((Pass[]){__VA_ARGS__})))
#define PASS(name)                                                                                 \
    ((Pass){solver->kernels->solve->name, solver->kernels->rigid->name,                            \
            solver->kernels->joint->name})

static void solve_floor(Solver *solver, const SolverView *view) {
    if (solver->has_floor)
        solver->kernels->solve->solve_floor(view);
    if (solver->has_floor && view->spins)
        solver->kernels->rigid->solve_floor(view);
}

void solver_prepare(Solver *solver, const SolverView *view) {
    RUN((Pass){.manifolds = solver->kernels->recall}, PASS(prepare));
}

void solver_warm_start(Solver *solver, const SolverView *view) {
    solver->kernels->solve->integrate_velocities(view);
    RUN(PASS(warm_start));
}

void solver_solve(Solver *solver, const SolverView *view) {
    RUN(PASS(solve));
    solve_floor(solver, view);
}

void solver_relax(Solver *solver, const SolverView *view) {
    RUN(PASS(relax), (Pass){.joints = solver->kernels->joint->tally});
    solve_floor(solver, view);
}

void solver_bounce(Solver *solver, const SolverView *view) {
    RUN((Pass){.manifolds = solver->kernels->rigid->bounce});
}

static void move_bodies(Solver *solver, SolverView *view, float seconds) {
    view->seconds = seconds;
    solver->kernels->solve->integrate_positions(view);
}

void solver_move(Solver *solver, SolverView *view) {
    move_bodies(solver, view, view->substep);
    RUN(PASS(update));
}

// Leapfrog integration: positions run half a substep ahead of velocities, and are brought back at
// the end. Each force is then taken in the middle of its substep, which is exact for a constant
// force.
static void run_substeps(Solver *solver, SolverView *view) {
    move_bodies(solver, view, view->substep / 2);
    RUN((Pass){.manifolds = solver->kernels->recall}, PASS(prepare), PASS(update));
    for (uint32_t i = 0; i < solver->substeps; i++) {
        solver_warm_start(solver, view);
        solver_solve(solver, view);
        move_bodies(solver, view, view->substep);
        RUN(PASS(update), PASS(relax), (Pass){.joints = solver->kernels->joint->tally});
        solve_floor(solver, view);
    }
    move_bodies(solver, view, -view->substep / 2);
    solver_bounce(solver, view);
}

void solver_store_contacts(World *world) {
    list_clear_to(&world->solver.acted_on, world->solver.movers.count);
    EACH_COLOUR (colour, &world->solver) {
        contacts_store(world, colour);
        manifolds_store(world, colour);
    }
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
    double move2 = vec_length2(move);
    if (move2 > square((CONTACT_MARGIN + 0.03) * body->radius) &&
        move2 > square(body_reach(body, world->tick) - 0.97 * body->radius))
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

void solver_run(World *world) {
    Solver *solver = &world->solver;
    if (solver->movers.count == 1)
        return;
    solver_load(world, true);
    SolverView view = solver_view(world);
    run_substeps(solver, &view);
    solver_store_contacts(world);
    mesh_accounts_settle(world);
    // A mover that nothing acted on keeps its free flight, which is the more exact.
    for (uint32_t index = 1; index < solver->movers.count; index++) {
        world->colliders[mover_with_prefetch(world, index)].solver = 0;
        if (solver->acted_on.items[index] && solver->motions.items[index].inverse_mass > 0)
            store_body(world, index);
    }
}
