#include "physics/held_forces.h"

#include "physics/state.h"

// A critically damped spring of this rate covers 90% of the way in 0.3 s.
#define PULL_RATE 13.0 // 1/s

// Where the force is capped, a pull plans to brake with this share of it.
#define PULL_BRAKING 0.7

// 1/s: how fast a hand that holds a body off its centre damps its swinging.
#define GRIP_DAMPING 3.0

// From the centre to a point of the mover, in the middle of the coming tick.
static Vec arm_of(const World *world, uint32_t mover, Vec point) {
    return rotate(mover_pose(world, mover, 0.5).rotation, point);
}

// The force at `arm` that gives that point an acceleration. Across the arm the body turns as well,
// and so feels lighter: 1/m + r²/I.
static Vec force_at(const World *world, uint32_t mover, Vec arm, Vec accel) {
    double mass = world->inputs[mover].parameters->mass,
           turning = mass * mover_inverse_inertia(world, mover);
    Vec across = vec_left(arm);
    return vec_scale(
        vec_add_scaled(accel, across,
                       -turning * vec_dot(accel, across) / (1 + turning * vec_length2(arm))),
        mass);
}

// A PD controller, a = k × offset − c × v. With h the tick and p = e^(−PULL_RATE × h),
//
//     k = ((1 − p) / h)²        c = (1 − p)(3 + p) / 2h
//
// put both poles of the sampled system at p, so it is critically damped at any tick rate. As h → 0
// they become k = PULL_RATE² and c = 2 × PULL_RATE.
Vec world_pull_force(const World *world, uint32_t id, Vec point, Vec target, double max_force) {
    uint32_t mover = mover_index(world, id);
    const Body *body = &world->bodies[mover];
    const BodyInputs *given = &world->inputs[mover];
    double mass = given->parameters->mass, pole = decay(PULL_RATE * world->tick);
    double stiffness = square((1 - pole) / world->tick),
           damping = (1 - pole) * (3 + pole) / (2 * world->tick);

    double omega = world->spins[mover].omega;
    Vec arm = rotate(rotation_of(world->spins[mover].angle), point),
        offset = vec_sub(target, vec_add(body->at, arm));
    // What the point would do by itself includes going round the centre.
    Vec ambient = vec_add_scaled(vec_add(vec_widen(given->gravity), vec_widen(given->attraction)),
                                 vec_widen(given->wind), 1 / mass);
    ambient = vec_add_scaled(ambient, arm, -lesser(omega * omega, 1 / square(world->tick)));
    // It approaches no faster than the speed from which it can still stop: v² = 2 a d.
    double most = max_force / mass, spare = greater(most - vec_length(ambient), 0.1 * most);
    Vec wanted = vec_limit(vec_scale(offset, stiffness / damping),
                           sqrt(2 * PULL_BRAKING * spare * vec_length(offset)));
    Vec accel =
        vec_sub(vec_scale(vec_sub(wanted, twist_at((Twist){body->velocity, omega}, arm)), damping),
                ambient);
    return vec_limit(force_at(world, mover, arm_of(world, mover, point), accel), max_force);
}

// Each pull alone would bring the mover in without overshoot, so several must share the work.
static void find_uncapped(const World *world, uint32_t id, HeldForce *forces, uint32_t count,
                          double max_force) {
    uint32_t pulls = 0;
    for (uint32_t i = 0; i < count; i++)
        pulls += forces[i].kind == HELD_PULL;
    for (HeldForce *force = forces; count && force < forces + count; force++)
        force->applied = force->kind == HELD_PULL
                             ? vec_scale(world_pull_force(world, id, force->point, force->value,
                                                          max_force * pulls),
                                         1.0 / pulls)
                             : force->value;
}

// Of one client's forces on a mover. However long a lever it names, it can do no more than its
// greatest force would at the rim.
static double client_torque(const World *world, uint32_t mover, const HeldForce *forces,
                            uint32_t count, double most) {
    double total = 0;
    for (const HeldForce *force = forces; force < forces + count; force++) {
        total += force->torque;
        if (!vec_is_zero(force->point))
            total += vec_cross(arm_of(world, mover, force->point), force->applied);
    }
    return clamp(total, -most, most);
}

static double grip_torque(const World *world, uint32_t mover, const HeldForce *forces,
                          uint32_t count, double most) {
    double inverse_inertia = mover_inverse_inertia(world, mover);
    for (const HeldForce *force = forces; count && force < forces + count; force++)
        if (force->kind == HELD_PULL && !vec_is_zero(force->point) && inverse_inertia > 0)
            return -clamp(GRIP_DAMPING * world->spins[mover].omega / inverse_inertia, -most, most);
    return 0;
}

static HeldForce *find_stick(HeldForces *forces, const Control *control) {
    list_each (force, forces)
        if (force->kind == HELD_BY_OWNER && control->type != CONTROL_NONE)
            return force;
    return NULL;
}

// Caps each client's forces, and sums all but the stick.
static Wrench add_up(const World *world, uint32_t mover, HeldForces *list, const HeldForce *stick,
                     double max_force) {
    HeldForce *forces = list->items;
    double max_torque = max_force * world->bodies[mover].radius;
    Wrench total = {.torque = grip_torque(world, mover, forces, list->count, max_torque)};
    for (uint32_t i = 0; i < list->count; i++) {
        HeldForce *first = &forces[i];
        if (first == stick)
            continue;
        uint32_t count = 1 + (i + 1 < list->count && first[1].client == first->client);
        double size = vec_length(count == 2 ? vec_add(first->applied, first[1].applied)
                                            : first->applied),
               share = size > max_force && first->kind != HELD_BY_MANY ? max_force / size : 1;
        for (HeldForce *force = first; force < first + count; force++) {
            force->applied = vec_scale(force->applied, share);
            total.force = vec_add(total.force, force->applied);
        }
        total.torque += client_torque(world, mover, first, count, max_torque);
        i += count - 1;
    }
    return total;
}

void world_apply_held_forces(World *world, uint32_t id, HeldForces *forces, double max_force,
                             const Control *control) {
    max_force = is_set(max_force) ? max_force : MAX_FORCE;
    HeldForce *stick = find_stick(forces, control);
    find_uncapped(world, id, forces->items, forces->count, max_force);
    Wrench total = add_up(world, mover_index(world, id), forces, stick, max_force);
    if (control->type != CONTROL_NONE) {
        Wrench driven =
            world_control(world, id, control,
                          stick ? control_stick(stick->value, max_force) : (Vec){0, 0}, max_force);
        total = (Wrench){vec_add(total.force, driven.force), total.torque + driven.torque};
        if (stick)
            stick->applied = driven.force;
    }
    world_set_push(world, id, total.force);
    world_set_torque(world, id, clamp(total.torque, -MAX_TORQUE, MAX_TORQUE));
}
