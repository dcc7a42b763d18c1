#include "server/world/meeting.h"

// One set of constants serves every scene, since the substep is the same at every tick rate.
#define MIN_SUBSTEP_RATE 240  // Hz
#define CONTACT_HERTZ 36.0
#define CONTACT_DAMPING 10.0  // times critical
#define MAX_PARTING_SPEED 3.0F // m/s

// Results smaller than this are dropped before they can decay into slow, denormal floats.
#define NEGLIGIBLE 1e-12F

void solver_init(Solver *solver, const SolveKernels *kernels, uint32_t rate) {
    uint32_t substeps = (MIN_SUBSTEP_RATE + rate - 1) / rate;
    *solver = (Solver){.kernels = kernels, .substeps = substeps, .substep = 1.0 / (rate * substeps)};
}

void solver_free(Solver *solver) {
    list_free(&solver->movers);
    list_free(&solver->colours_taken);
    list_free(&solver->acted_on);
    list_free(&solver->motions);
    list_free(&solver->shifts);
    list_free(&solver->bodies);
    list_free(&solver->media);
    list_free(&solver->joints);
    for (int i = 0; i < COLOURS; i++) {
        list_free(&solver->colours[i].batches);
        list_free(&solver->colours[i].sources);
    }
}

void solver_begin(Solver *solver) {
    list_clear_to(&solver->movers, 1);
    list_clear_to(&solver->colours_taken, 1);
    list_clear_to(&solver->motions, 1);
    for (int i = 0; i < COLOURS; i++)
        solver->colours[i].batches.count = solver->colours[i].sources.count = 0;
}

uint32_t solver_add_body(World *world, uint32_t mover) {
    Solver *solver = &world->solver;
    Traits *traits = &world->traits[mover];
    if (!traits->solver) {
        const Body *body = &world->bodies[mover];
        double rim = body->flags & BODY_SPINS ? world->spins[mover].omega * body->radius : 0;
        traits->solver = solver->movers.count;
        list_push(&solver->movers, mover);
        list_push(&solver->colours_taken, 0);
        list_push(&solver->motions, (Motion){(float)body->velocity.x, (float)body->velocity.y, (float)rim, body->inverse_mass});
    }
    return traits->solver;
}

static void load_medium(World *world, uint32_t index) {
    Solver *solver = &world->solver;
    uint32_t mover = solver->movers.items[index], lane = index % BATCH_WIDTH;
    if (!solver->media.count)
        list_clear_to(&solver->media, solver->bodies.count);
    MediumBatch *medium = &solver->media.items[index / BATCH_WIDTH];
    const Drive *drive = &world->drives[mover];
    const Body *body = &world->bodies[mover];
    float substep = (float)solver->substep;
    medium->damping[lane] = drive->damping * substep;
    medium->drag[lane] = drive->drag * substep;
    if (drive->floor_static == 0)
        return;
    medium->kinetic[lane] = drive->floor * substep;
    medium->stiction[lane] = drive->floor_static * substep;
    medium->grip_limit[lane] = vec_is_zero(body->velocity) ? medium->stiction[lane] : medium->kinetic[lane];
    if (body->flags & BODY_SUPPORTED) {
        medium->grip_x[lane] = world->ledgers[mover].grip.x;
        medium->grip_y[lane] = world->ledgers[mover].grip.y;
    }
}

// Returns whether any body is on a floor with friction.
static bool load_bodies(World *world) {
    Solver *solver = &world->solver;
    uint32_t batches = (solver->movers.count + BATCH_WIDTH - 1) / BATCH_WIDTH;
    while (solver->motions.count < batches * BATCH_WIDTH)
        list_push(&solver->motions, (Motion){0});
    list_resize(&solver->shifts, solver->motions.count);
    list_clear_to(&solver->bodies, batches);
    solver->media.count = 0;
    bool has_floor = false;
    for (uint32_t index = 1; index < solver->movers.count; index++) {
        const Drive *drive = &world->drives[solver->movers.items[index]];
        BodyBatch *batch = &solver->bodies.items[index / BATCH_WIDTH];
        uint32_t lane = index % BATCH_WIDTH;
        batch->kick_x[lane] = (float)(drive->accel.x * solver->substep);
        batch->kick_y[lane] = (float)(drive->accel.y * solver->substep);
        batch->max_speed[lane] = drive->max_speed;
        if (drive->resisted || drive->max_speed < MAX_SPEED)
            load_medium(world, index);
        has_floor |= drive->floor_static > 0;
    }
    return has_floor;
}

static Softness contact_softness(double substep) {
    double omega = 2 * PI * CONTACT_HERTZ, resistance = 2 * CONTACT_DAMPING + substep * omega;
    double firmness = substep * omega * resistance;
    return (Softness){(float)(omega / resistance), (float)(firmness / (1 + firmness)), (float)(1 / (1 + firmness))};
}

static void run_pass(Solver *solver, const SolverView *view, ContactPass *pass) {
    for (int i = 0; i < COLOURS; i++)
        if (solver->colours[i].batches.count)
            pass(view, solver->colours[i].batches.items, solver->colours[i].batches.count);
}

// Bodies drift half a substep ahead at the start, and back at the end. So each force is taken in
// the middle of its substep, and bodies move by their mean velocity, which is exact for a constant
// force and keeps a pendulum's energy.
static void run_substeps(Solver *solver, bool has_floor) {
    const SolveKernels *kernels = solver->kernels;
    SolverView view = {
        .motions = solver->motions.items,
        .shifts = solver->shifts.items,
        .bodies = solver->bodies.items,
        .media = solver->media.count ? solver->media.items : NULL,
        .body_batches = solver->bodies.count,
        .substep = (float)solver->substep,
        .max_parting_speed = MAX_PARTING_SPEED,
        .softness = contact_softness(solver->substep),
    };
    kernels->drift(&view, view.substep / 2);
    run_pass(solver, &view, kernels->follow);
    joints_follow(solver);
    for (uint32_t i = 0; i < solver->substeps; i++) {
        kernels->kick(&view);
        run_pass(solver, &view, kernels->warm_start);
        joints_warm_start(solver);

        joints_push(solver);
        run_pass(solver, &view, kernels->push);
        if (has_floor)
            kernels->grip(&view);

        kernels->drift(&view, view.substep);
        joints_follow(solver);

        joints_relax(solver);
        run_pass(solver, &view, kernels->relax);
        if (has_floor)
            kernels->grip(&view);
    }
    kernels->drift(&view, -view.substep / 2);
}

static float significant(float value) {
    return fabsf(value) > NEGLIGIBLE ? value : 0;
}

static void store_contact(World *world, const ContactSource *source, const ContactBatch *batch, uint32_t lane) {
    Touches *touches = &world->touches.entries.items[source->touches];
    touches->impulses[source->slot].push = significant(batch->push[lane]);
    touches->impulses[source->slot].rub = significant(batch->rub[lane]);
    bool loaded = batch->total[lane] > 0, acted = loaded | (batch->gap[lane] < 0);
    world->solver.acted_on.items[batch->a[lane]] |= acted;
    world->solver.acted_on.items[batch->b[lane]] |= acted;
    if (loaded & !(touches->reported >> source->slot & 1)) {
        Meeting meeting = {.a = source->a, .b = source->b, .normal = {batch->normal_x[lane], batch->normal_y[lane]}};
        meeting_report(world, &meeting, source->slot, batch->total[lane]);
    }
}

static void store_contacts(World *world) {
    for (int i = 0; i < COLOURS; i++) {
        const Colour *colour = &world->solver.colours[i];
        uint32_t lanes_each = i == OVERFLOW_COLOUR ? BATCH_WIDTH : 1;
        for (uint32_t j = 0; j < colour->sources.count; j++)
            store_contact(world, &colour->sources.items[j], &colour->batches.items[j * lanes_each / BATCH_WIDTH], j * lanes_each % BATCH_WIDTH);
    }
}

static void store_body(World *world, uint32_t index) {
    const Solver *solver = &world->solver;
    uint32_t mover = solver->movers.items[index], lane = index % BATCH_WIDTH;
    const BodyBatch *batch = &solver->bodies.items[index / BATCH_WIDTH];
    Motion motion = solver->motions.items[index];
    Body *body = &world->bodies[mover];

    Vec end = {significant(motion.x), significant(motion.y)}, move = {batch->move_x[lane], batch->move_y[lane]};
    // Straying by a sliver of the radius can cost no more than a sliver of overlap.
    if (vec_length2(move) > square(body_reach(body, world->tick) - 0.97 * body->radius))
        list_push(&world->escaped, mover);
    body->pace = move;
    body->flags |= BODY_GUIDED;
    world->velocities[mover].end = end;

    Vec given = vec_add_scaled(vec_sub(end, body->velocity), world->drives[mover].accel, -world->tick);
    if (solver->media.count) {
        const MediumBatch *medium = &solver->media.items[index / BATCH_WIDTH];
        given = vec_sub(given, (Vec){medium->taken_x[lane], medium->taken_y[lane]});
        world->ledgers[mover].grip = (SmallVec){significant(medium->grip_x[lane]), significant(medium->grip_y[lane])};
    }
    ledger_add_contact(world, mover, given);

    if (body->flags & BODY_SPINS) {
        // The end of the tick turns it by its last omega. This makes that the mean.
        Spin *spin = &world->spins[mover];
        double omega = significant(motion.rim) / body->radius;
        spin->angle += (spin->omega - omega) * world->tick / 2;
        spin->omega = omega;
    }
}

void solver_run(World *world) {
    Solver *solver = &world->solver;
    joints_prepare(world);
    if (solver->movers.count == 1)
        return;
    run_substeps(solver, load_bodies(world));

    list_clear_to(&solver->acted_on, solver->movers.count);
    store_contacts(world);
    joints_finish(world);
    // A mover that nothing acted on keeps its free flight, which is the more exact.
    for (uint32_t index = 1; index < solver->movers.count; index++) {
        world->traits[solver->movers.items[index]].solver = 0;
        if (solver->acted_on.items[index] && solver->motions.items[index].inverse_mass > 0)
            store_body(world, index);
    }
}
