#include "physics/colours.h"
#include "physics/contacts.h"
#include "physics/iterated_links.h"
#include "physics/manifolds.h"
#include "physics/mesh_accounts.h"
#include "physics/solver_bodies.h"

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
    list_free(&solver->acted_on);
    list_free(&solver->motions);
    list_free(&solver->displacements);
    list_free(&solver->drives);
    list_free(&solver->moves);
    list_free(&solver->resistances);
    list_free(&solver->medium_changes);
    list_free(&solver->grips);
    list_free(&solver->rims);
    list_free(&solver->runs);
    list_free(&solver->joint_sources);
    for (int i = 0; i < COLOURS; i++) {
        list_free(&solver->colours[i].contacts.batches);
        list_free(&solver->colours[i].manifolds);
        list_free(&solver->colours[i].joints);
    }
}

void solver_begin(Solver *solver, uint32_t most_movers, double kick, uint32_t kicks) {
    solver->kick = kick;
    solver->kicks = kicks;
    list_reserve(&solver->movers, most_movers + 2);
    list_clear_to(&solver->movers, 1);
    solver->joint_sources.count = 0;
    for (Colour *colour = solver->colours; colour < solver->colours + COLOURS; colour++)
        colour->contacts.lanes = colour->contacts.batches.count = colour->manifold_lanes =
            colour->manifolds.count = colour->joints.count = 0;
}

// Adds the `slice`th part of a list of batches, if that has any.
static void add_run(Solver *solver, Run whole, size_t size, uint64_t slice, uint32_t slices) {
    uint32_t first = (uint32_t)(whole.count * slice / slices),
             end = (uint32_t)(whole.count * (slice + 1) / slices);
    if (first < end)
        list_push(&solver->runs,
                  (Run){whole.kind, end - first, (char *)whole.batches + first * size});
}

#define ADD_RUN(kind, list)                                                                        \
    add_run(solver, (Run){kind, (list).count, (list).items}, list_item_size(&(list)), slice, slices)

static void lay_out_runs(Solver *solver, const KeptContacts *kept) {
    uint32_t total = kept ? kept->count / BATCH_WIDTH : 0, used = 0;
    for (uint32_t i = 0; i < COLOURS; i++) {
        Colour *colour = &solver->colours[i];
        colour_close_manifolds(colour);
        uint32_t count =
            colour->contacts.batches.count + colour->manifolds.count + colour->joints.count;
        total += count;
        used = count ? i + 1 : used;
    }
    solver->runs.count = 0;
    for (uint32_t slice = 0, slices = total / BATCHES_A_SLICE + 1; slice < slices; slice++) {
        for (const Colour *colour = solver->colours; colour < solver->colours + used; colour++) {
            ADD_RUN(RUN_OF_CONTACTS, colour->contacts.batches);
            ADD_RUN(RUN_OF_MANIFOLDS, colour->manifolds);
            ADD_RUN(RUN_OF_JOINTS, colour->joints);
        }
        // These go after the ground's contacts, since a pile settles sooner that way.
        for (uint32_t i = 0; kept && kept->count && i < KEPT_COLOURS; i++)
            ADD_RUN(RUN_OF_KEPT, kept->colours[i].batches);
    }
}

void solver_load(World *world, bool with_forces) {
    lay_out_runs(&world->solver, with_forces ? &world->kept : NULL);
    solver_bodies_load(world, with_forces);
    iterated_links_steady_spins(world);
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
        .displacements = solver->displacements.items,
        .rims = solver->rims.items,
        .drives = solver->drives.items,
        .moves = solver->moves.items,
        .resistances = solver->resistances.count ? solver->resistances.items : NULL,
        .medium_changes = solver->medium_changes.items,
        .grips = solver->grips.count ? solver->grips.items : NULL,
        .body_count = solver->motions.count,
        .safe_speed = 0.7F * solver->least_max_speed,
        .has_drag = solver->has_drag,
        .substep = (float)substep,
        .kick = (float)solver->kick,
        .recall_scale = (float)(solver->kick / solver->substep),
        .arrival = solver->kicks == 1,
        .max_push_out_speed = MAX_PUSH_OUT_SPEED,
        .softness = softness_of(CONTACT_HERTZ, CONTACT_DAMPING, substep, solver->kick),
        .joint_softness = softness_of(JOINT_HERTZ, JOINT_DAMPING, substep, solver->kick),
    };
}

// One step for each kind of batch. Any may be NULL.
typedef struct {
    ContactPass *discs, *kept;
    ManifoldPass *manifolds;
    JointPass *joints;
} Pass;

// A run takes all the passes while it is in the cache.
static void run_passes(Solver *solver, const SolverView *view, const Pass *passes, size_t count) {
    list_each (run, &solver->runs) {
        for (const Pass *pass = passes; pass < passes + count; pass++) {
            if (run->kind == RUN_OF_CONTACTS && pass->discs)
                pass->discs(view, run->batches, run->count);
            else if (run->kind == RUN_OF_KEPT && pass->kept)
                pass->kept(view, run->batches, run->count);
            else if (run->kind == RUN_OF_MANIFOLDS && pass->manifolds)
                pass->manifolds(view, run->batches, run->count);
            else if (run->kind == RUN_OF_JOINTS && pass->joints)
                pass->joints(view, run->batches, run->count);
        }
    }
}

#define RUN(...) run_passes(solver, view, (Pass[]){__VA_ARGS__}, COUNT_OF(((Pass[]){__VA_ARGS__})))
#define PASS(name)                                                                                 \
    ((Pass){solver->kernels->solve->name, solver->kernels->solve->name,                            \
            solver->kernels->rigid->name, solver->kernels->joint->name})

// Gives manifolds their impulses of the last tick, and then manifolds and joints their masses.
#define PREPARE                                                                                    \
    (Pass){.manifolds = solver->kernels->recall},                                                  \
        ((Pass){.manifolds = solver->kernels->rigid->prepare,                                      \
                .joints = solver->kernels->joint->prepare})

static void solve_floor(Solver *solver, const SolverView *view) {
    if (view->grips)
        solver->kernels->bodies->solve_floor(view);
}

void solver_prepare(Solver *solver, const SolverView *view) {
    RUN(PREPARE);
}

void solver_warm_start(Solver *solver, const SolverView *view) {
    solver->kernels->bodies->integrate_velocities(view);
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
    solver->kernels->bodies->integrate_positions(view);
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
    Pass first_update = PASS(update);
    first_update.kept = NULL; // their review has looked this far ahead
    RUN(PREPARE, first_update);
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
    list_each (run, &world->solver.runs) {
        if (run->kind == RUN_OF_CONTACTS || run->kind == RUN_OF_KEPT)
            contacts_store(world, run->batches, run->count);
        else if (run->kind == RUN_OF_MANIFOLDS)
            manifolds_store(world, run->batches, run->count);
    }
    iterated_links_store(world);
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
    solver_bodies_store(world);
}
