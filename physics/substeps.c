#include "physics/substeps.h"

#include "physics/contacts.h"
#include "physics/islands.h"
#include "physics/iterated_links.h"
#include "physics/joints.h"
#include "physics/legs.h"
#include "physics/linkage_solver.h"
#include "physics/manifolds.h"
#include "physics/sleep.h"
#include "physics/solver_bodies.h"
#include "physics/sweep.h"
#include "physics/walls.h"
#include "physics/zones.h"

// Substeps are cut finer until, in one of them, a link turns by no more than this; a vibration goes
// through no more than this; and a mover that may strike something goes no further than this.
#define MAX_TURN 0.05   // rad
#define MAX_PHASE 0.5   // rad
#define MAX_STRIDE 0.01 // m

// But by no more than this factor, and less where that times the rows and contacts would pass the
// work.
enum { MAX_REFINEMENT = 16, REFINEMENT_WORK = 600 };

#define EACH_AWAKE_LINKAGE(linkage, world)                                                         \
    for (uint32_t i_ = 0; i_ < (world)->links.awake.count; i_++)                                   \
        for (Linkage *linkage = &(world)->links.linkages.items[(world)->links.awake.items[i_]];    \
             linkage; linkage = NULL)

// Preparing

// The substeps a second that a link wants.
static double wanted_rate(const World *world, const Link *link, bool may_strike) {
    const LinkDef *def = link->def;
    double rate = 0, response = 0;
    Vec relative = {0, 0};
    for (int end = 0; end < 1 + (link->ends[1] != 0); end++) {
        uint32_t mover = end ? link->b : link->a;
        Vec velocity = world->bodies[mover].velocity;
        double arm = vec_length(end ? def->point_b : def->point_a),
               omega = fabs(mover_start_omega(world, mover));
        relative = vec_sub(velocity, relative);
        response += def->type == LINK_HINGE ? mover_inverse_inertia(world, mover)
                                            : world->bodies[mover].inverse_mass;
        if (arm > 0 || def->type == LINK_SLIDER)
            rate = greater(rate, omega / MAX_TURN);
        if (may_strike)
            rate = greater(rate, (vec_length(velocity) + omega * arm) / MAX_STRIDE);
    }
    if (def->stiffness > 0 && (def->type == LINK_SPRING || link_is_joint(def->type)))
        rate = greater(rate, sqrt(def->stiffness * response) / MAX_PHASE);
    if (link_is_joint(def->type) || def->length == 0)
        return rate;
    return greater(greater(rate, vec_length(relative) / def->length / MAX_TURN),
                   sqrt(fabs((double)link->forces[SLOT_LIMIT] + link->forces[SLOT_SPRING]) /
                        def->length * response) /
                       MAX_PHASE);
}

static uint32_t choose_count(const World *world) {
    double rate = 0, work = world->staged_contacts.count + world->staged_manifolds.count;
    EACH_AWAKE_LINKAGE (linkage, world) {
        work += linkage->row_count;
        for (uint32_t i = 0; i < linkage->link_count && work < REFINEMENT_WORK; i++)
            rate = greater(rate, wanted_rate(world, linkage_link(&world->links, linkage, i),
                                             world->watched.count));
    }
    double most = clamp(REFINEMENT_WORK / work, 1, MAX_REFINEMENT);
    return world->solver.substeps * (uint32_t)lesser(1 + rate * world->solver.substep, most);
}

static void add_linkage(World *world, Linkage *linkage) {
    linkage->first_body = world->solver.movers.count;
    linkage->can_break = linkage->is_settling = false;
    for (uint32_t i = 0; i < linkage->link_count; i++) {
        Link *link = linkage_link(&world->links, linkage, i);
        for (int end = 0; end < 2; end++)
            if (link_free_end(world, link, end) != NO_MOVER)
                solver_add_body(world, link_free_end(world, link, end));
        linkage->can_break |= is_set(link->def->breaks_at);
        linkage->is_settling |=
            link->is_settling || pair_has_flag(world, link_pair(link), BODY_PLACED);
        link->total = (Vec){0, 0};
        link->torque_a = link->torque_b = 0;
    }
    linkage->body_count = world->solver.movers.count - linkage->first_body;
}

static void add_rows(World *world, Linkage *linkage) {
    EACH_ROW_OF (row, &world->links, linkage) {
        const Link *link = &world->links.list.items[row->link];
        row->a = solver_add_body(world, link->a);
        row->b = link->ends[1] ? solver_add_body(world, link->b) : 0;
        row->impulse = link->forces[row->slot] * world->solver.kick;
        row->elastic = 0;
        row->arms[0] = (float)vec_length(link->def->point_a);
        row->arms[1] = (float)vec_length(link->def->point_b);
    }
}

static void load_body(World *world, uint32_t index) {
    uint32_t mover = world->solver.movers.items[index];
    Body *own = &world->bodies[mover];
    SubstepBody *body = &world->substeps.bodies.items[index];
    bool is_fixed = own->flags & BODY_FIXED;
    body->pose = mover_pose(world, mover, 0);
    body->origin = own->at;
    body->reach = body_reach(own, world->tick) - own->radius;
    body->linkage = NO_LINKAGE;
    body->next_inverse_mass = body->inverse_mass =
        is_fixed ? 0 : 1 / world->inputs[mover].parameters->mass;
    body->next_inverse_inertia = body->inverse_inertia = mover_inverse_inertia(world, mover);
    world->substeps.velocities.items[index] =
        (Twist){is_fixed ? vec_scale(own->travel, world->def.rate) : own->velocity,
                mover_start_omega(world, mover)};
    body->first_omega = mover_start_omega(world, mover);
    own->flags |= is_fixed ? 0 : BODY_CONSTRAINED;
}

static void load(World *world, uint32_t count) {
    Substeps *substeps = &world->substeps;
    substeps->seconds = world->tick / count;
    solver_begin(&world->solver, world->awake.count, substeps->seconds / 2, 2);
    EACH_AWAKE_LINKAGE (linkage, world)
        add_linkage(world, linkage);
    EACH_AWAKE_LINKAGE (linkage, world)
        add_rows(world, linkage);
    contacts_load(world, true);
    manifolds_load(world, true);
    iterated_links_load(world, true);
    solver_load(world, false);

    uint32_t bodies = world->solver.movers.count;
    list_clear_to(&substeps->bodies, bodies);
    list_clear_to(&substeps->velocities, bodies);
    list_clear_to(&substeps->scratch, bodies);
    for (uint32_t index = 1; index < bodies; index++)
        load_body(world, index);
    EACH_AWAKE_LINKAGE (linkage, world) {
        linkage->mass = 0;
        EACH_BODY_OF (index, linkage) {
            substeps->bodies.items[index].linkage =
                (uint32_t)(linkage - world->links.linkages.items);
            linkage->mass += 1 / substeps->bodies.items[index].inverse_mass;
        }
        linkage_linearize(world, linkage);
    }
    islands_begin(world);
}

// Kicks

static bool needs_kernels(const World *world) {
    return world->solver.runs.count || world->solver.resistances.count;
}

// The kernels work on floats. Only what they change is taken back, so the velocities keep their
// precision.
static SolverBody narrow(const World *world, uint32_t index, Twist velocity) {
    return (SolverBody){
        (float)velocity.linear.x, (float)velocity.linear.y,
        (float)(velocity.angular * world->bodies[world->solver.movers.items[index]].radius),
        (float)world->substeps.bodies.items[index].inverse_mass};
}

static void run_kernels(World *world, const SolverView *view,
                        void (*passes)(Solver *, const SolverView *)) {
    Twist *velocities = world->substeps.velocities.items;
    SolverBody *motions = world->solver.motions.items;
    for (uint32_t index = 1; index < world->substeps.bodies.count; index++)
        motions[index] = narrow(world, index, velocities[index]);
    passes(&world->solver, view);
    for (uint32_t index = 1; index < world->substeps.bodies.count; index++) {
        SolverBody before = narrow(world, index, velocities[index]), after = motions[index];
        velocities[index].linear =
            vec_add(velocities[index].linear, (Vec){after.x - before.x, after.y - before.y});
        velocities[index].angular +=
            (after.rim - before.rim) / world->bodies[world->solver.movers.items[index]].radius;
    }
}

static double torque_on(const World *world, uint32_t mover) {
    const Rigid *rigid = mover_rigid(world, mover);
    return rigid && rigid->inverse_inertia > 0 ? rigid->torque : 0;
}

static Vec force_on(const World *world, uint32_t mover) {
    return vec_scale(world->terms[mover].accel, world->inputs[mover].parameters->mass);
}

static void apply_forces(World *world) {
    Substeps *substeps = &world->substeps;
    for (uint32_t index = 1; index < substeps->bodies.count; index++) {
        const SubstepBody *body = &substeps->bodies.items[index];
        uint32_t mover = world->solver.movers.items[index];
        Island *island = &substeps->islands.items[body->island];
        Vec impulse = vec_scale(force_on(world, mover), world->solver.kick);
        double turning = torque_on(world, mover) * world->solver.kick;
        Twist *velocity = &substeps->velocities.items[index];
        velocity->linear = vec_add_scaled(velocity->linear, impulse, body->inverse_mass);
        velocity->angular += turning * body->inverse_inertia;
        island->impulse = vec_add(island->impulse, impulse);
        island->angular_impulse +=
            turning + vec_cross(vec_sub(body->pose.at, island->origin), impulse);
    }
}

static void cap_speeds(World *world) {
    Substeps *substeps = &world->substeps;
    for (uint32_t index = 1; index < substeps->bodies.count; index++) {
        SubstepBody *body = &substeps->bodies.items[index];
        uint32_t mover = world->solver.movers.items[index];
        Twist *velocity = &substeps->velocities.items[index];
        double most = MAX_SPEED / world->bodies[mover].radius;
        Twist capped = {vec_limit(velocity->linear, world->terms[mover].max_speed),
                        clamp(velocity->angular, -most, most)};
        if (!body->island ||
            (vec_equal(capped.linear, velocity->linear) && capped.angular == velocity->angular))
            continue;
        body->capped = vec_add(body->capped, vec_sub(capped.linear, velocity->linear));
        Island *island = &substeps->islands.items[body->island];
        island->is_lossy |= world->terms[mover].max_speed < MAX_SPEED;
        island->is_struck = true;
        *velocity = capped;
    }
}

static void solve_links(World *world, Phase phase) {
    EACH_AWAKE_LINKAGE (linkage, world)
        linkage_solve(world, linkage, phase);
}

// The links go last, so that it is the contacts that give.
static void kick(World *world, const SolverView *view, Phase phase) {
    EACH_AWAKE_LINKAGE (linkage, world)
        linkage_begin_kick(world, linkage, phase);
    apply_forces(world);
    if (needs_kernels(world)) {
        run_kernels(world, view, solver_warm_start);
        solve_links(world, phase);
        run_kernels(world, view, phase == PHASE_DEPART ? solver_solve : solver_relax);
    }
    solve_links(world, phase);

    cap_speeds(world);
}

static void end_kick(World *world, Phase phase) {
    EACH_AWAKE_LINKAGE (linkage, world)
        linkage_end_kick(world, linkage, phase);
}

// Drifts

static void begin_substep(World *world) {
    Substeps *substeps = &world->substeps;
    for (uint32_t index = 1; index < substeps->bodies.count; index++) {
        SubstepBody *body = &substeps->bodies.items[index];
        body->start = substeps->velocities.items[index];
        body->shift = (Twist){0};
        body->is_halted = false;
        if (!body->island)
            body->ahead = mover_pose(world, world->solver.movers.items[index], world->horizon);
    }
}

static void sweep_drifts(World *world) {
    Substeps *substeps = &world->substeps;
    world->escaped.count = 0;
    for (uint32_t index = 1; index < substeps->bodies.count; index++) {
        const SubstepBody *body = &substeps->bodies.items[index];
        uint32_t mover = world->solver.movers.items[index];
        if (!body->island)
            continue;
        world->bodies[mover].legs = 0;
        leg_from_drift(world, index);
        if (world->crowded || vec_distance(body->pose.at, body->origin) > body->reach ||
            vec_distance(body_position(&world->bodies[mover], world->horizon), body->origin) >
                body->reach)
            list_push(&world->escaped, mover);
    }
    sweep_substep(world);
}

// While a linkage settles after an edit, the work of shifting it is the editor's.
static void advance_body(World *world, uint32_t index) {
    Substeps *substeps = &world->substeps;
    SubstepBody *body = &substeps->bodies.items[index];
    uint32_t mover = world->solver.movers.items[index];
    Twist drift = substep_drift(world, index);

    Vec at =
        mover_leg_end(world, mover, vec_add_scaled(body->pose.at, drift.linear, substeps->seconds));
    if (world->zones.list.count)
        zones_follow_leg(world, mover, body->pose.at, at);
    Twist moved = {vec_sub(at, body->pose.at), drift.angular * substeps->seconds};
    body->pose = pose_of(at, body->pose.angle + moved.angular);
    if (body->linkage != NO_LINKAGE && world->links.linkages.items[body->linkage].is_settling &&
        !body->is_halted)
        moved = twist_add_scaled(moved, body->shift, -substeps->seconds);
    substeps->islands.items[body->island].work +=
        vec_dot(force_on(world, mover), moved.linear) + torque_on(world, mover) * moved.angular;
}

static void advance(World *world, SolverView *view) {
    Substeps *substeps = &world->substeps;
    for (uint32_t index = 1; index < substeps->bodies.count; index++) {
        SubstepBody *body = &substeps->bodies.items[index];
        world->solver.motions.items[index] = narrow(world, index, substep_drift(world, index));
        if (body->island)
            advance_body(world, index);
        else
            body->pose = body->ahead;
    }
    if (world->solver.runs.count)
        solver_move(&world->solver, view);
    EACH_AWAKE_LINKAGE (linkage, world)
        linkage_linearize(world, linkage);
}

// Storing

static void store_body(World *world, uint32_t index) {
    const SubstepBody *body = &world->substeps.bodies.items[index];
    uint32_t mover = world->solver.movers.items[index];
    Body *own = &world->bodies[mover];
    Twist end = world->substeps.velocities.items[index];
    end = (Twist){{significant_double(end.linear.x), significant_double(end.linear.y)},
                  significant_double(end.angular)};
    own->at = body->pose.at;
    own->travel = (Vec){0, 0};
    own->leg_start = 0;
    own->legs = 0;
    own->flags |= BODY_ROTATING;
    if (vec_distance(body->pose.at, body->origin) > CALM_SPEED * world->tick)
        own->flags |= BODY_MOVED;
    world->spins[mover] = (Spin){body->pose.angle - end.angular * world->tick, end.angular};
    if (mover_rigid(world, mover))
        world->rigids[mover].omega_change = 0;
    world->velocities[mover].end = end.linear;
    solver_store_changes(world, index,
                         (Twist){vec_sub(vec_sub(end.linear, own->velocity), body->capped),
                                 end.angular - body->first_omega});
}

static void store_linkage(World *world, Linkage *linkage) {
    EACH_ROW_OF (row, &world->links, linkage) {
        Link *link = &world->links.list.items[row->link];
        link->forces[row->slot] =
            (float)clamp(significant_double(row->impulse / world->solver.kick), -1e17, 1e17);
        link->is_settling = linkage->is_settling;
        // However slowly a motor turns, it must not fall asleep.
        if (row->kind == ROW_MOTOR && link->def->motor != 0 && row->is_free)
            world->bodies[link->a].flags |= BODY_MOVED;
    }
}

static void store(World *world) {
    solver_store_contacts(world);
    EACH_AWAKE_LINKAGE (linkage, world)
        store_linkage(world, linkage);
    for (uint32_t index = 1; index < world->substeps.bodies.count; index++) {
        if (world->substeps.bodies.items[index].island)
            store_body(world, index);
        solver_forget_body(world, world->solver.movers.items[index]);
    }
}

void substeps_run(World *world) {
    uint32_t count = choose_count(world);
    load(world, count);
    SolverView view = solver_view(world);
    if (world->solver.runs.count)
        solver_prepare(&world->solver, &view);
    for (uint32_t i = 0; i < count; i++) {
        world->substeps.start = (double)i / count;
        world->horizon = (double)(i + 1) / count;
        begin_substep(world);
        kick(world, &view, PHASE_DEPART);
        EACH_AWAKE_LINKAGE (linkage, world)
            linkage_mend(world, linkage);
        sweep_drifts(world);
        end_kick(world, PHASE_DEPART);
        advance(world, &view);
        kick(world, &view, PHASE_ARRIVE);
        if (i + 1 == count && world->solver.runs.count)
            run_kernels(world, &view, solver_bounce);
        end_kick(world, PHASE_ARRIVE);
        islands_conserve(world);
    }
    cap_speeds(world);
    store(world);
}

void substeps_free(World *world) {
    Substeps *substeps = &world->substeps;
    list_free(&substeps->bodies);
    list_free(&substeps->velocities);
    list_free(&substeps->scratch);
    list_free(&substeps->unknowns);
    list_free(&substeps->loads);
    list_free(&substeps->islands);
    list_free(&substeps->roots);
}
