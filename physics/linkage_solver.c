#include "physics/linkage_solver.h"

#include "physics/link_rows.h"

#define AT_LIMIT 1e-5      // m or rad: a row this near its limit has reached it
#define CURVE_ERROR 1e-8   // m: the drift may end this far from the links' lengths
#define LEAVING_SPEED 1e-3 // m/s or rad/s
#define JAMMED 2e-3        // m or rad
#define LEAST_MENDED 2e-6  // m or rad

// An error is mended at this rate, or at this speed if that is faster.
#define MENDING_RATE 20.0 // 1/s
#define MENDING_SPEED 3.0 // m/s

#define LEAST_BALLAST 1e-5 // of the linkage's mass

enum { MAX_CURVE_ROUNDS = 8, MAX_REWEIGHTS = 4, MAX_BALLASTS = 6, MAX_MENDING_TRIES = 4 };

static Link *link_of(const World *world, const Row *row) {
    return &world->links.list.items[row->link];
}

static Island *island_of(const World *world, const Linkage *linkage) {
    return &world->substeps.islands.items[world->substeps.bodies.items[linkage->first_body].island];
}

static inline double measure(const World *world, const Row *row, bool ahead, Jacobian *jacobian) {
    const LinkDef *def = &link_of(world, row)->def;
    const SubstepBody *a = &world->substeps.bodies.items[row->a],
                      *b = &world->substeps.bodies.items[row->b];
    Pose anchor;
    const Pose *pose_b = ahead ? &b->ahead : &b->pose;
    if (!def->b) {
        anchor = joint_anchor(def);
        pose_b = &anchor;
    }
    double value =
        joint_measure(def, row->coordinate, ahead ? &a->ahead : &a->pose, pose_b, jacobian);
    return row->coordinate == COORDINATE_DISTANCE ? value - def->length : value;
}

void linkage_linearize(World *world, Linkage *linkage) {
    EACH_ROW_OF (row, &world->links, linkage)
        row->position = measure(world, row, false, &row->jacobian);
    link_rows_weigh(world, linkage);
}

// Goals

static Range limits_of(const LinkDef *def) {
    return def->type == LINK_ROPE ? (Range){-INFINITY, 0} : def->limits;
}

// How far a row is from where it must be.
static double error_at(const World *world, const Row *row, double position) {
    const Link *link = link_of(world, row);
    if (link->breaking_force > 0 || row->kind == ROW_MOTOR || row->kind == ROW_SPRING ||
        row->response == 0)
        return 0;
    Range limits = row->kind == ROW_LIMIT ? limits_of(&link->def) : (Range){0, 0};
    return position - clamp(position, limits.low, limits.high);
}

static void hold_at(Row *row, double impulse) {
    row->low = row->high = impulse;
}

// It acts on the nearer of its two limits. In the drift it may close the gap, and no more.
static void aim_limit(const World *world, Row *row, Phase phase) {
    Range limits = limits_of(&link_of(world, row)->def);
    double seconds = world->substeps.seconds,
           heading =
               row->position + (phase == PHASE_DEPART
                                    ? seconds * row_speed(row, world->substeps.velocities.items)
                                    : 0);
    if (limits.high - limits.low < AT_LIMIT)
        return;
    bool is_upper = limits.high - heading < heading - limits.low;
    double gap = greater(is_upper ? limits.high - row->position : row->position - limits.low, 0);
    *(is_upper ? &row->high : &row->low) = 0;
    row->is_free = row->impulse != 0 || gap < AT_LIMIT;
    if (phase == PHASE_DEPART)
        row->target = (is_upper ? gap : -gap) / seconds;
    else if (gap >= AT_LIMIT)
        hold_at(row, 0);
}

// A spring that is too stiff for the substep rings at the highest rate that there is. Its energy
// never shows as motion, where the island's account could take it, and a body that was made heavier
// feeds it. In those cases it is damped as implicit Euler would damp it.
static double damping_of(const World *world, const Row *row) {
    const LinkDef *def = &link_of(world, row)->def;
    const SubstepBody *bodies = world->substeps.bodies.items;
    const Island *island =
        &world->substeps.islands.items[bodies[bodies[row->a].island ? row->a : row->b].island];
    double seconds = world->substeps.seconds;
    bool rings = def->stiffness * seconds * seconds * row->response > 1 &&
                 (island->is_weighted || island->debtor->debt > 0);
    return def->damping + (rings ? def->stiffness * seconds / 2 : 0);
}

// The implicit midpoint rule, which keeps a spring's energy at any stiffness. With C the stretch
// and s the drift's speed, each half kick has the elastic impulse −(h/2) k (C + hs/2). The damper
// adds −(h/2) c × the speed after that kick. As k or c → ∞ the softness tends to 0, and the row is
// rigid.
static void aim_spring(const World *world, Row *row, Phase phase) {
    const LinkDef *def = &link_of(world, row)->def;
    double half = world->substeps.seconds / 2,
           stiffness = is_set(def->stiffness) ? def->stiffness : 0,
           resistance = (row->damping = damping_of(world, row)) +
                        (phase == PHASE_ARRIVE ? 0 : stiffness * half);
    if (phase == PHASE_BOUNCE || resistance < 1e-12) {
        hold_at(row, phase == PHASE_ARRIVE ? row->elastic : 0);
        return;
    }
    row->softness = 1 / (half * resistance);
    if (phase == PHASE_DEPART)
        row->target = -stiffness * row->position / resistance;
    else if (phase == PHASE_ARRIVE)
        row->target = row->softness * row->elastic;
}

static void aim_motor(const World *world, Row *row, Phase phase) {
    const LinkDef *def = &link_of(world, row)->def;
    row->high = phase == PHASE_MEND ? 0
                                    : (is_set(def->strength) ? def->strength : MAX_FORCE) *
                                          world->substeps.seconds / 2;
    row->low = -row->high;
    row->is_free = fabs(row->impulse) < row->high * (1 - 1e-9);
    row->target = phase == PHASE_DEPART || phase == PHASE_ARRIVE ? def->motor : 0;
}

// Sets what each row must do. An impulse outside its new bounds is cut, in `velocities` too.
static void aim(World *world, Linkage *linkage, Phase phase, Twist *velocities) {
    bool is_plain = true;
    EACH_ROW_OF (row, &world->links, linkage) {
        row->target = row->softness = row->curve = 0;
        row->low = -INFINITY;
        row->high = INFINITY;
        row->is_free = true;
        bool is_gone =
            (linkage->can_break && link_of(world, row)->breaking_force > 0) || row->response == 0;
        if (row->kind == ROW_RIGID && !is_gone)
            continue;
        is_plain = false;
        if (is_gone)
            hold_at(row, 0);
        else if (row->kind == ROW_LIMIT)
            aim_limit(world, row, phase);
        else if (row->kind == ROW_SPRING)
            aim_spring(world, row, phase);
        else if (row->kind == ROW_MOTOR)
            aim_motor(world, row, phase);
        row_set_impulse(world->substeps.bodies.items, row, clamp(row->impulse, row->low, row->high),
                        velocities);
    }
    linkage->is_factored &= linkage->is_plain || !is_plain;
    linkage->is_plain = is_plain;
}

// The drift

static void look_ahead_for(World *world, uint32_t index, Twist velocity) {
    SubstepBody *body = &world->substeps.bodies.items[index];
    double seconds = world->substeps.seconds;
    body->ahead = body->pose;
    body->ahead.angle += velocity.angular * seconds;
    body->ahead.rotation = rotation_after(body->pose.rotation, velocity.angular * seconds);
    body->ahead.at = vec_add_scaled(body->pose.at, velocity.linear, seconds);
}

// The fixed bodies' `ahead` is set already.
static void look_ahead(World *world, const Linkage *linkage, const Twist *velocities) {
    EACH_BODY_OF (index, linkage)
        look_ahead_for(world, index, velocities[index]);
}

// Sets each row's `curve` for a drift at these velocities. Returns the most that one changed, in m.
static double find_curves(World *world, Linkage *linkage, const Twist *velocities) {
    double seconds = world->substeps.seconds, rate = 1 / seconds, most = 0;
    look_ahead(world, linkage, velocities);
    EACH_ROW_OF (row, &world->links, linkage) {
        if (row->coordinate == COORDINATE_ANGLE)
            continue;
        double curve = (measure(world, row, true, &(Jacobian){0}) - row->position) * rate -
                       row_speed(row, velocities);
        most = greater(most, fabs(curve - row->curve) * seconds);
        row->curve = curve;
    }
    return most;
}

static void add_stiffness(const World *world, const Row *row, int end, double force,
                          double sideways) {
    SubstepBody *body = &world->substeps.bodies.items[end ? row->b : row->a];
    double arm = row->arms[end];
    body->linear_stiffness += 2 * sideways;
    body->angular_stiffness += force * arm + 2 * sideways * arm * arm;
}

// A tension T in a link of length l is a sideways spring of T / l on its ends. A body with
// h² k / m > 4 would shake itself apart, so it counts as just heavy enough for the substep. That is
// a small share of the load that the tension holds. Unless `may_lighten`, a body only changes if it
// is past the bound. Returns whether any did.
static bool weigh_tension(World *world, Linkage *linkage, bool may_lighten) {
    SubstepBody *bodies = world->substeps.bodies.items;
    double seconds = world->substeps.seconds;
    EACH_BODY_OF (index, linkage)
        bodies[index].linear_stiffness = bodies[index].angular_stiffness = 0;
    EACH_ROW_OF (row, &world->links, linkage) {
        if (row->coordinate == COORDINATE_ANGLE)
            continue;
        double force = fabs(row->impulse) * 2 / seconds,
               sideways = row->coordinate == COORDINATE_DISTANCE
                              ? force / greater(row->position + link_of(world, row)->def.length,
                                                MIN_THICKNESS)
                              : 0;
        add_stiffness(world, row, 0, force, sideways);
        add_stiffness(world, row, 1, force, sideways);
    }
    bool changed = false;
    EACH_BODY_OF (index, linkage) {
        SubstepBody *body = &bodies[index];
        uint32_t mover = world->solver.movers.items[index];
        // More weight can need more tension, so it is bounded by that of the whole linkage.
        double mass = lesser(body->linear_stiffness * seconds * seconds / 2, linkage->mass),
               inertia = lesser(body->angular_stiffness * seconds * seconds / 2,
                                linkage->mass * square(4 * world->bodies[mover].radius)),
               own_mass = 1 / world->inputs[mover].parameters.mass,
               own_inertia = mover_inverse_inertia(world, mover);
        if (!may_lighten && mass * body->inverse_mass < 2 && inertia * body->inverse_inertia < 2)
            continue;
        double inverse_mass = mass * own_mass > 1 ? 1 / mass : own_mass,
               inverse_inertia = inertia * own_inertia > 1 ? 1 / inertia : own_inertia;
        changed |= inverse_mass != body->inverse_mass || inverse_inertia != body->inverse_inertia;
        island_of(world, linkage)->is_weighted |=
            inverse_mass != own_mass || inverse_inertia != own_inertia;
        body->next_inverse_mass = inverse_mass;
        body->next_inverse_inertia = inverse_inertia;
    }
    return changed;
}

static void apply_all(World *world, Linkage *linkage, double factor) {
    EACH_ROW_OF (row, &world->links, linkage)
        row_apply(world->substeps.bodies.items, row, factor * row->impulse,
                  world->substeps.velocities.items);
}

static void take_new_weights(World *world, Linkage *linkage) {
    EACH_BODY_OF (index, linkage) {
        SubstepBody *body = &world->substeps.bodies.items[index];
        body->inverse_mass = body->next_inverse_mass;
        body->inverse_inertia = body->next_inverse_inertia;
    }
    link_rows_weigh(world, linkage);
}

// The first guess at the curves is from the velocities at the start of the substep.
static void guess_curves(World *world, Linkage *linkage) {
    Twist *starts = world->substeps.scratch.items;
    EACH_ROW_OF (row, &world->links, linkage) {
        starts[row->a] = world->substeps.bodies.items[row->a].start;
        starts[row->b] = world->substeps.bodies.items[row->b].start;
    }
    find_curves(world, linkage, starts);
}

static double kinetic_energy(const World *world, const Linkage *linkage) {
    double twice = 0;
    EACH_BODY_OF (index, linkage) {
        const SubstepBody *body = &world->substeps.bodies.items[index];
        Twist v = world->substeps.velocities.items[index];
        twice += vec_length2(v.linear) / body->inverse_mass +
                 (body->inverse_inertia > 0 ? square(v.angular) / body->inverse_inertia : 0);
    }
    return twice / 2;
}

// Newton's method, with the Jacobians of the start. Returns how far the drift would end from the
// links' lengths, in m. That is large for a linkage that turns too far in one substep, which then
// drifts along its tangents.
static double follow_curves(World *world, Linkage *linkage) {
    Twist *velocities = world->substeps.velocities.items;
    double last = INFINITY, most = 2 * kinetic_energy(world, linkage);
    for (int round = 0; round < MAX_CURVE_ROUNDS; round++) {
        double error = find_curves(world, linkage, velocities);
        if (error < CURVE_ERROR)
            return error;
        if (error < last)
            link_rows_solve(world, linkage, velocities);
        if (!(error < last && kinetic_energy(world, linkage) <= most)) {
            EACH_ROW_OF (row, &world->links, linkage)
                row->curve = 0;
            link_rows_solve(world, linkage, velocities);
            last = find_curves(world, linkage, velocities);
            EACH_ROW_OF (row, &world->links, linkage)
                row->curve = 0;
            return last;
        }
        last = error;
    }
    return last;
}

// Makes each body at least this heavy, as a disc, and solves again. What is added moves with the
// linkage's centre of mass, so it calms a light body that whips. Returns false if none was lighter.
static bool add_ballast(World *world, Linkage *linkage, double mass) {
    SubstepBody *bodies = world->substeps.bodies.items;
    Twist *velocities = world->substeps.velocities.items;
    bool is_needed = false;
    Vec centre = {0, 0};
    EACH_BODY_OF (index, linkage) {
        SubstepBody *body = &bodies[index];
        uint32_t mover = world->solver.movers.items[index];
        centre = vec_add_scaled(centre, body->start.linear,
                                world->inputs[mover].parameters.mass / linkage->mass);
        body->next_inverse_mass = lesser(body->inverse_mass, 1 / mass);
        body->next_inverse_inertia =
            lesser(body->inverse_inertia, 2 / (mass * square(world->bodies[mover].radius)));
        is_needed |= body->next_inverse_mass < body->inverse_mass ||
                     body->next_inverse_inertia < body->inverse_inertia;
    }
    if (!is_needed)
        return false;
    apply_all(world, linkage, -1);
    EACH_BODY_OF (index, linkage) {
        const SubstepBody *body = &bodies[index];
        velocities[index].linear = vec_lerp(centre, velocities[index].linear,
                                            body->next_inverse_mass / body->inverse_mass);
        if (body->inverse_inertia > 0)
            velocities[index].angular *= body->next_inverse_inertia / body->inverse_inertia;
    }
    take_new_weights(world, linkage);
    island_of(world, linkage)->is_weighted = true;
    EACH_ROW_OF (row, &world->links, linkage) {
        row->impulse = clamp(0, row->low, row->high);
        row->curve = 0;
    }
    apply_all(world, linkage, 1);
    link_rows_solve(world, linkage, velocities);
    return true;
}

static bool has_like_masses(const World *world, const Linkage *linkage) {
    double least = INFINITY, most = 0;
    EACH_BODY_OF (index, linkage) {
        double mass = world->inputs[world->solver.movers.items[index]].parameters.mass;
        least = lesser(least, mass);
        most = greater(most, mass);
    }
    return most < 10 * least;
}

// Where a heavy load pulls a light chain straight, the light bodies would need any speed at all.
// Ballast is to Newton's method what damping is in Levenberg–Marquardt.
static void solve_drift(World *world, Linkage *linkage) {
    Twist *velocities = world->substeps.velocities.items;
    link_rows_solve(world, linkage, velocities);
    for (int i = 0; i < MAX_REWEIGHTS && weigh_tension(world, linkage, false); i++) {
        apply_all(world, linkage, -1);
        take_new_weights(world, linkage);
        apply_all(world, linkage, 1);
        link_rows_solve(world, linkage, velocities);
    }
    double error = follow_curves(world, linkage), share = LEAST_BALLAST;
    if (error <= AT_LIMIT || has_like_masses(world, linkage))
        return;
    for (int i = 0; i < MAX_BALLASTS && error > AT_LIMIT; i++, share *= 10)
        if (add_ballast(world, linkage, share * linkage->mass))
            error = follow_curves(world, linkage);
}

// Breaking

// Of the links whose mean force over the tick is sure to pass their strength, the one that is most
// overloaded breaks. It may be what spares the others.
bool linkage_breaks(World *world, Linkage *linkage) {
    if (!linkage->can_break)
        return false;
    EACH_ROW_OF (row, &world->links, linkage)
        link_of(world, row)->pending = link_of(world, row)->total;
    EACH_ROW_OF (row, &world->links, linkage)
        link_of(world, row)->pending =
            vec_add_scaled(link_of(world, row)->pending, row->jacobian.direction, row->impulse);
    Link *worst = NULL;
    double most = 1;
    EACH_ROW_OF (row, &world->links, linkage) {
        Link *link = link_of(world, row);
        double load = vec_length(link->pending) * world->def.rate / (link->def.breaks_at + 1e-9);
        if (load > most && link->breaking_force == 0) {
            most = load;
            worst = link;
        }
    }
    if (worst) {
        worst->breaking_force = vec_length(worst->pending) * world->def.rate;
        world->links.has_broken = island_of(world, linkage)->is_lossy = true;
    }
    return worst;
}

// Kicks

void linkage_begin_kick(World *world, Linkage *linkage, Phase phase) {
    if (phase == PHASE_DEPART && weigh_tension(world, linkage, true))
        take_new_weights(world, linkage);
    apply_all(world, linkage, 1);
    aim(world, linkage, phase, world->substeps.velocities.items);
    if (phase == PHASE_DEPART)
        guess_curves(world, linkage);
}

void linkage_solve(World *world, Linkage *linkage, Phase phase) {
    enum { MAX_BREAKS = 16 };

    for (int breaks = 0;; breaks++) {
        if (phase == PHASE_DEPART)
            solve_drift(world, linkage);
        else
            link_rows_solve(world, linkage, world->substeps.velocities.items);
        if (breaks == MAX_BREAKS || !linkage_breaks(world, linkage))
            return;
        aim(world, linkage, phase, world->substeps.velocities.items);
    }
}

static void add_to_totals(World *world, Linkage *linkage) {
    EACH_ROW_OF (row, &world->links, linkage) {
        Link *link = link_of(world, row);
        link->total = vec_add_scaled(link->total, row->jacobian.direction, row->impulse);
        link->torque_a += row->jacobian.lever_a * row->impulse;
        link->torque_b -= row->jacobian.lever_b * row->impulse;
        if (row->kind == ROW_MOTOR)
            island_of(world, linkage)->work += greater(row->impulse * link->def.motor, 0);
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
    Island *island = island_of(world, linkage);
    add_to_totals(world, linkage);
    EACH_ROW_OF (row, &world->links, linkage) {
        const LinkDef *def = &link_of(world, row)->def;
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
    aim(world, linkage, phase, scratch);
}

static void take_up_again(World *world, Linkage *linkage) {
    EACH_ROW_OF (row, &world->links, linkage)
        row->impulse = row->kept;
    aim(world, linkage, PHASE_DEPART, world->substeps.velocities.items);
}

// The sum of the squares of the errors, if the bodies drifted with this share of the shift in the
// scratch as well.
static double errors_after(World *world, Linkage *linkage, double share) {
    double sum = 0;
    EACH_BODY_OF (index, linkage)
        look_ahead_for(world, index,
                       twist_add_scaled(world->substeps.velocities.items[index],
                                        world->substeps.scratch.items[index], share));
    EACH_ROW_OF (row, &world->links, linkage)
        sum += square(error_at(world, row, measure(world, row, true, &(Jacobian){0})));
    return sum;
}

// An error that no edit made comes of a jam, in which the lighter side of a link cannot give way.
// So all its bodies then weigh alike. take_new_weights undoes this.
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
        worst = greater(worst, fabs(error_at(world, row, row->position)));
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
        row->target = -rate * error_at(world, row, row->position);
    link_rows_solve(world, linkage, shifts);
    if (is_jammed)
        take_new_weights(world, linkage);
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
            hold_at(row, 0);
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
