#include "physics/link_drift.h"

#include "physics/link_goals.h"

#define CURVE_ERROR 1e-8   // m: the drift may end this far from the links' lengths
#define LEAST_BALLAST 1e-5 // of the linkage's mass

enum { MAX_CURVE_ROUNDS = 8, MAX_REWEIGHTS = 4, MAX_BALLASTS = 6 };

void drift_look_ahead(World *world, uint32_t index, Twist velocity) {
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
        drift_look_ahead(world, index, velocities[index]);
}

// Sets each row's `curve` for a drift at these velocities. Returns the most that one changed, in m.
static double find_curves(World *world, Linkage *linkage, const Twist *velocities) {
    double seconds = world->substeps.seconds, rate = 1 / seconds, most = 0;
    look_ahead(world, linkage, velocities);
    EACH_ROW_OF (row, &world->links, linkage) {
        if (row->coordinate == COORDINATE_ANGLE)
            continue;
        double curve = (row_measure(world, row, true, &(Jacobian){0}) - row->position) * rate -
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

bool drift_weigh_tension(World *world, Linkage *linkage, bool may_lighten) {
    SubstepBody *bodies = world->substeps.bodies.items;
    double seconds = world->substeps.seconds;
    EACH_BODY_OF (index, linkage)
        bodies[index].linear_stiffness = bodies[index].angular_stiffness = 0;
    EACH_ROW_OF (row, &world->links, linkage) {
        if (row->coordinate == COORDINATE_ANGLE)
            continue;
        double force = fabs(row->impulse) * 2 / seconds,
               sideways = row->coordinate == COORDINATE_DISTANCE
                              ? force / greater(row->position + row_link(world, row)->def->length,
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
               own_mass = 1 / world->inputs[mover].parameters->mass,
               own_inertia = mover_inverse_inertia(world, mover);
        if (!may_lighten && mass * body->inverse_mass < 2 && inertia * body->inverse_inertia < 2)
            continue;
        double inverse_mass = mass * own_mass > 1 ? 1 / mass : own_mass,
               inverse_inertia = inertia * own_inertia > 1 ? 1 / inertia : own_inertia;
        changed |= inverse_mass != body->inverse_mass || inverse_inertia != body->inverse_inertia;
        linkage_island(world, linkage)->is_weighted |=
            inverse_mass != own_mass || inverse_inertia != own_inertia;
        body->next_inverse_mass = inverse_mass;
        body->next_inverse_inertia = inverse_inertia;
    }
    return changed;
}

void drift_take_weights(World *world, Linkage *linkage) {
    EACH_BODY_OF (index, linkage) {
        SubstepBody *body = &world->substeps.bodies.items[index];
        body->inverse_mass = body->next_inverse_mass;
        body->inverse_inertia = body->next_inverse_inertia;
    }
    link_rows_weigh(world, linkage);
}

void drift_guess_curves(World *world, Linkage *linkage) {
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
                                world->inputs[mover].parameters->mass / linkage->mass);
        body->next_inverse_mass = lesser(body->inverse_mass, 1 / mass);
        body->next_inverse_inertia =
            lesser(body->inverse_inertia, 2 / (mass * square(world->bodies[mover].radius)));
        is_needed |= body->next_inverse_mass < body->inverse_mass ||
                     body->next_inverse_inertia < body->inverse_inertia;
    }
    if (!is_needed)
        return false;
    link_rows_apply(world, linkage, -1);
    EACH_BODY_OF (index, linkage) {
        const SubstepBody *body = &bodies[index];
        velocities[index].linear = vec_lerp(centre, velocities[index].linear,
                                            body->next_inverse_mass / body->inverse_mass);
        if (body->inverse_inertia > 0)
            velocities[index].angular *= body->next_inverse_inertia / body->inverse_inertia;
    }
    drift_take_weights(world, linkage);
    linkage_island(world, linkage)->is_weighted = true;
    EACH_ROW_OF (row, &world->links, linkage) {
        row->impulse = clamp(0, row->low, row->high);
        row->curve = 0;
    }
    link_rows_apply(world, linkage, 1);
    link_rows_solve(world, linkage, velocities);
    return true;
}

static bool has_like_masses(const World *world, const Linkage *linkage) {
    double least = INFINITY, most = 0;
    EACH_BODY_OF (index, linkage) {
        double mass = world->inputs[world->solver.movers.items[index]].parameters->mass;
        least = lesser(least, mass);
        most = greater(most, mass);
    }
    return most < 10 * least;
}

void drift_solve(World *world, Linkage *linkage) {
    Twist *velocities = world->substeps.velocities.items;
    link_rows_solve(world, linkage, velocities);
    for (int i = 0; i < MAX_REWEIGHTS && drift_weigh_tension(world, linkage, false); i++) {
        link_rows_apply(world, linkage, -1);
        drift_take_weights(world, linkage);
        link_rows_apply(world, linkage, 1);
        link_rows_solve(world, linkage, velocities);
    }
    double error = follow_curves(world, linkage), share = LEAST_BALLAST;
    if (error <= AT_LIMIT || has_like_masses(world, linkage))
        return;
    for (int i = 0; i < MAX_BALLASTS && error > AT_LIMIT; i++, share *= 10)
        if (add_ballast(world, linkage, share * linkage->mass))
            error = follow_curves(world, linkage);
}
