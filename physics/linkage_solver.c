#include "physics/linkage_solver.h"

#include "physics/link_drift.h"
#include "physics/link_goals.h"

#define LEAVING_SPEED 1e-3 // m/s or rad/s
#define JAMMED 2e-3        // m or rad
#define LEAST_MENDED 2e-6  // m or rad

// An error is mended at this rate, or at this speed if that is faster.
#define MENDING_RATE 20.0 // 1/s
#define MENDING_SPEED 3.0 // m/s

enum { MAX_MENDING_TRIES = 4 };

void linkage_linearize(World *world, Linkage *linkage) {
    EACH_ROW_OF (row, &world->links, linkage)
        row->position = row_measure(world, row, false, &row->jacobian);
    link_rows_weigh(world, linkage);
}

// Breaking

// Of the links whose mean force over the tick is sure to pass their strength, the one that is most
// overloaded breaks. It may be what spares the others.
bool linkage_breaks(World *world, Linkage *linkage) {
    if (!linkage->can_break)
        return false;
    list_resize(&world->substeps.loads, world->links.list.count);
    Vec *loads = world->substeps.loads.items;
    EACH_ROW_OF (row, &world->links, linkage)
        loads[row->link] = row_link(world, row)->total;
    EACH_ROW_OF (row, &world->links, linkage)
        loads[row->link] = vec_add_scaled(loads[row->link], row->jacobian.direction, row->impulse);
    Link *worst = NULL;
    double most = 1;
    EACH_ROW_OF (row, &world->links, linkage) {
        Link *link = row_link(world, row);
        double load =
            vec_length(loads[row->link]) * world->def.rate / (link->def->breaks_at + 1e-9);
        if (load > most && link->breaking_force == 0) {
            most = load;
            worst = link;
        }
    }
    if (worst) {
        worst->breaking_force =
            vec_length(loads[worst - world->links.list.items]) * world->def.rate;
        world->links.has_broken = linkage_island(world, linkage)->is_lossy = true;
    }
    return worst;
}

// Kicks

void linkage_begin_kick(World *world, Linkage *linkage, Phase phase) {
    if (phase == PHASE_DEPART && drift_weigh_tension(world, linkage, true))
        drift_take_weights(world, linkage);
    link_rows_apply(world, linkage, 1);
    link_goals_set(world, linkage, phase, world->substeps.velocities.items);
    if (phase == PHASE_DEPART)
        drift_guess_curves(world, linkage);
}

void linkage_solve(World *world, Linkage *linkage, Phase phase) {
    enum { MAX_BREAKS = 16 };

    for (int breaks = 0;; breaks++) {
        if (phase == PHASE_DEPART)
            drift_solve(world, linkage);
        else
            link_rows_solve(world, linkage, world->substeps.velocities.items);
        if (breaks == MAX_BREAKS || !linkage_breaks(world, linkage))
            return;
        link_goals_set(world, linkage, phase, world->substeps.velocities.items);
    }
}

static void add_to_totals(World *world, Linkage *linkage) {
    EACH_ROW_OF (row, &world->links, linkage) {
        Link *link = row_link(world, row);
        link->total = vec_add_scaled(link->total, row->jacobian.direction, row->impulse);
        link->torque_a += row->jacobian.lever_a * row->impulse;
        link->torque_b -= row->jacobian.lever_b * row->impulse;
        if (row->kind == ROW_MOTOR)
            linkage_island(world, linkage)->work += greater(row->impulse * link->def->motor, 0);
    }
}

// Whether a row took up a speed that it had at the start of the substep, as a rope does when it
// snaps taut.
static bool has_caught(const World *world, const Row *row) {
    const SubstepBody *a = &world->substeps.bodies.items[row->a],
                      *b = &world->substeps.bodies.items[row->b];
    return row->impulse != 0 && fabs(jacobian_speed(&row->jacobian, a->start, b->start)) >
                                    1e-4 + 10 * row->compliance * fabs(row->impulse);
}

void linkage_end_kick(World *world, Linkage *linkage, Phase phase) {
    Island *island = linkage_island(world, linkage);
    add_to_totals(world, linkage);
    EACH_ROW_OF (row, &world->links, linkage) {
        const LinkDef *def = row_link(world, row)->def;
        if (row->kind == ROW_MOTOR || (row->kind == ROW_SPRING && def->damping > 0))
            island->is_lossy = true;
        if (phase == PHASE_ARRIVE)
            continue;
        if (row->kind == ROW_SPRING)
            row->elastic = row->impulse + world->substeps.seconds / 2 * row->damping *
                                              (row->target - row->softness * row->impulse);
        else if (row->kind != ROW_RIGID ||
                 world->substeps.start == 0) // only an edit slackens those
            island->is_lossy |= has_caught(world, row);
    }
}

// Problems on the side, which leave the kick's impulses as they were

static void set_aside(World *world, Linkage *linkage, Phase phase) {
    Twist *scratch = world->substeps.scratch.items;
    EACH_ROW_OF (row, &world->links, linkage) {
        row->kept = row->impulse;
        row->impulse = 0;
        for (int end = 0; end < 2; end++)
            if (world->substeps.bodies.items[end ? row->b : row->a].inverse_mass == 0)
                scratch[end ? row->b : row->a] = (Twist){0};
    }
    link_goals_set(world, linkage, phase, scratch);
}

static void take_up_again(World *world, Linkage *linkage) {
    EACH_ROW_OF (row, &world->links, linkage)
        row->impulse = row->kept;
    link_goals_set(world, linkage, PHASE_DEPART, world->substeps.velocities.items);
}

// The sum of the squares of the errors, if the bodies drifted with this share of the shift in the
// scratch as well.
static double errors_after(World *world, Linkage *linkage, double share) {
    double sum = 0;
    EACH_BODY_OF (index, linkage)
        drift_look_ahead(world, index,
                         twist_add_scaled(world->substeps.velocities.items[index],
                                          world->substeps.scratch.items[index], share));
    EACH_ROW_OF (row, &world->links, linkage)
        sum += square(row_error(world, row, row_measure(world, row, true, &(Jacobian){0})));
    return sum;
}

// An error that no edit made comes of a jam, in which the lighter side of a link cannot give way.
// So all its bodies then weigh alike. drift_take_weights undoes this.
static void weigh_alike(World *world, Linkage *linkage) {
    EACH_BODY_OF (index, linkage) {
        SubstepBody *body = &world->substeps.bodies.items[index];
        double inverse_mass = linkage->body_count / linkage->mass;
        body->inverse_inertia *= inverse_mass / body->inverse_mass;
        body->inverse_mass = inverse_mass;
    }
    link_rows_weigh(world, linkage);
}

// The shift is a step of Gauss–Newton. Near a singular pose that can be wild, so it is cut short
// until it helps.
void linkage_mend(World *world, Linkage *linkage) {
    Twist *shifts = world->substeps.scratch.items;
    double worst = 0, seconds = world->substeps.seconds;
    EACH_ROW_OF (row, &world->links, linkage)
        worst = greater(worst, fabs(row_error(world, row, row->position)));
    linkage->is_settling &= worst > AT_LIMIT;
    if (worst < LEAST_MENDED)
        return;
    double rate = lesser(greater(MENDING_RATE, MENDING_SPEED / worst), 1 / seconds);
    EACH_BODY_OF (index, linkage)
        shifts[index] = (Twist){0};
    bool is_jammed = worst > JAMMED && !linkage->is_settling;
    if (is_jammed)
        weigh_alike(world, linkage);
    set_aside(world, linkage, PHASE_MEND);
    EACH_ROW_OF (row, &world->links, linkage)
        row->target = -rate * row_error(world, row, row->position);
    link_rows_solve(world, linkage, shifts);
    if (is_jammed)
        drift_take_weights(world, linkage);
    take_up_again(world, linkage);

    double fastest = 0, before = errors_after(world, linkage, 0);
    EACH_BODY_OF (index, linkage)
        fastest = greater(fastest, greater(vec_length(shifts[index].linear) / MAX_SPEED,
                                           fabs(shifts[index].angular) * seconds / 0.25));
    double share = fastest > 1 ? 1 / fastest : 1;
    for (int tries = 1; !(errors_after(world, linkage, share) < before); tries++) {
        if (tries == MAX_MENDING_TRIES)
            return;
        share /= 4;
    }
    EACH_BODY_OF (index, linkage)
        world->substeps.bodies.items[index].shift =
            twist_add_scaled((Twist){0}, shifts[index], share);
}

// A limit that has been set aside, and whose bodies are already on their way from it.
static bool is_being_left(const World *world, const Row *row) {
    double speed = row_speed(row, world->substeps.velocities.items);
    return row->kind == ROW_LIMIT && row->kept == 0 &&
           (row->high == 0  ? -speed
            : row->low == 0 ? speed
                            : 0) > LEAVING_SPEED;
}

void linkage_begin_impact(World *world, Linkage *linkage, Phase phase) {
    set_aside(world, linkage, phase);
    EACH_ROW_OF (row, &world->links, linkage) {
        if (is_being_left(world, row)) {
            row_hold_at(row, 0);
            row->is_free = false;
        }
    }
    link_rows_solve(world, linkage, world->substeps.scratch.items);
    EACH_ROW_OF (row, &world->links, linkage) {
        // A limit that the trial did not load must not pull on the real blow.
        row->is_free &= row->kind != ROW_LIMIT || row->impulse != 0;
        row->high = row->is_free ? INFINITY : 0;
        row->low = -row->high;
    }
}

void linkage_respond(World *world, Linkage *linkage) {
    EACH_ROW_OF (row, &world->links, linkage)
        row->impulse = 0;
    link_rows_solve(world, linkage, world->substeps.scratch.items);
}

void linkage_end_impact(World *world, Linkage *linkage, bool counts) {
    if (counts)
        add_to_totals(world, linkage);
    take_up_again(world, linkage);
}
