// Forces on movers: adding them up for the step, and telling them apart again afterwards.
#include "physics/forces.h"

#include "physics/attraction.h"
#include "physics/links.h"
#include "physics/rigid.h"
#include "physics/sleep.h"
#include "physics/zones.h"

void force_terms_refresh(World *world, uint32_t mover) {
    Body *body = &world->bodies[mover];
    BodyInputs *given = &world->inputs[mover];
    body->flags &= ~(uint32_t)(BODY_STALE | BODY_COASTS);
    if (body->flags & BODY_FIXED) {
        world->terms[mover] = (ForceTerms){.max_speed = (float)MAX_SPEED};
        given->gravity = given->wind = given->pushed = given->attraction = (FloatVec){0, 0};
        return;
    }
    // Both the step and the report of forces are worked out from this, so a key that scales one of
    // the medium's forces for this mover changes it here.
    Medium medium = zones_medium_at(world, body->at);
    Vec wind = vec_add(medium.wind, world->blow), attraction = attraction_on(world, mover);
    double floor_static =
        is_set(medium.floor_static) ? greater(medium.floor_static, medium.floor) : medium.floor;
    world->terms[mover] = (ForceTerms){
        .accel = vec_add_scaled(vec_add(medium.gravity, attraction), vec_add(wind, given->push),
                                1 / given->parameters->mass),
        .damping = (float)given->parameters->damping,
        .drag = (float)(medium.drag / given->parameters->mass),
        .floor = (float)(medium.floor * FLOOR_GRAVITY),
        .floor_static = (float)(floor_static * FLOOR_GRAVITY),
        .max_speed = (float)(is_set(given->parameters->max_speed) ? given->parameters->max_speed
                                                                  : MAX_SPEED),
        .resisted = given->parameters->damping > 0 || medium.drag > 0 || floor_static > 0,
    };
    force_terms_classify(&world->terms[mover]);
    given->gravity = vec_narrow(medium.gravity);
    given->wind = vec_narrow(wind);
    given->attraction = vec_narrow(attraction);
    given->pushed = vec_narrow(given->push);
}

MoverDynamics world_dynamics(const World *world, uint32_t id) {
    uint32_t mover = mover_index(world, id), flags = world->bodies[mover].flags;
    const BodyInputs *given = &world->inputs[mover];
    const ForceTerms *terms = &world->terms[mover];
    return (MoverDynamics){
        .spin = flags & BODY_SPINS,
        .fixed = flags & BODY_FIXED,
        .sensor = flags & BODY_SENSOR,
        .mass = given->parameters->mass,
        .bounce = given->parameters->bounce,
        .friction = given->parameters->friction,
        .damping = terms->damping,
        .floor = terms->floor,
        .accel = flags & BODY_ASLEEP ? (Vec){0, 0} : terms->accel,
    };
}

void world_set_push(World *world, uint32_t id, Vec force) {
    uint32_t mover = mover_index(world, id);
    if (vec_equal(world->inputs[mover].push, force))
        return;
    world->inputs[mover].push = force;
    sleep_wake(world, mover);
    world->bodies[mover].flags |= BODY_STALE | BODY_MOVED;
}

void world_set_torque(World *world, uint32_t id, double torque) {
    uint32_t mover = mover_index(world, id);
    if (torque == (mover_rigid(world, mover) ? world->rigids[mover].torque : 0) ||
        (torque != 0 && !(world->bodies[mover].flags & BODY_SPINS)))
        return;
    rigid_of(world, mover)->torque = torque;
    sleep_wake(world, mover);
    world->bodies[mover].flags |= BODY_MOVED;
}

void world_set_blow(World *world, Vec force) {
    world->all_stale |= !vec_equal(world->blow, force);
    world->blow = force;
}

static Vec link_force(const World *world, uint32_t id) {
    Vec total = {0, 0};
    EACH_LINK_OF (link, world, mover_index(world, id))
        total = vec_add_scaled(total, link->total, link->ends[0] == id ? 1 : -1);
    return vec_scale(total, world->def.rate);
}

// The step records only the medium's total resistance. Drag and damping are worked out from the
// mean velocity, and the remainder is put down to the speed cap or the floor.
static void split_resistance(const World *world, uint32_t mover, Vec resistance,
                             Vec forces[CAUSE_COUNT]) {
    const ForceTerms *terms = &world->terms[mover];
    TickVelocity velocity = world->velocities[mover];
    double mass = world->inputs[mover].parameters->mass;
    Vec mean = vec_lerp(velocity.start, velocity.end, 0.5);
    double drag = terms->drag * vec_length(mean), rate = drag + terms->damping;
    Vec fluid = vec_scale(mean, -mass * rate);
    if (vec_length(velocity.end) >= terms->max_speed * (1 - 1e-6)) {
        forces[CAUSE_FLOOR] = vec_scale(vec_unit(mean), -mass * terms->floor);
        forces[CAUSE_CAP] = vec_sub(vec_sub(resistance, fluid), forces[CAUSE_FLOOR]);
    } else if (terms->floor_static > 0) {
        forces[CAUSE_FLOOR] = vec_sub(resistance, fluid);
    } else {
        fluid = resistance;
    }
    if (rate > 0) {
        forces[CAUSE_DRAG] = vec_scale(fluid, drag / rate);
        forces[CAUSE_DAMPING] = vec_scale(fluid, terms->damping / rate);
    }
}

void world_forces(const World *world, uint32_t id, Vec forces[CAUSE_COUNT]) {
    uint32_t mover = mover_index(world, id), flags = world->bodies[mover].flags;
    const BodyInputs *given = &world->inputs[mover];
    memset(forces, 0, CAUSE_COUNT * sizeof(Vec));
    if (flags & BODY_FIXED)
        return;
    TickVelocity velocity = world->velocities[mover];
    double per_velocity = given->parameters->mass * world->def.rate;
    Vec touch = flags & BODY_HAS_CONTACT_CHANGE
                    ? vec_scale(vec_widen(velocity.contact), per_velocity)
                    : (Vec){0, 0};
    forces[CAUSE_NET] = vec_scale(vec_sub(velocity.end, velocity.start), per_velocity);
    forces[CAUSE_GRAVITY] = vec_scale(vec_widen(given->gravity), given->parameters->mass);
    forces[CAUSE_ATTRACTION] = vec_scale(vec_widen(given->attraction), given->parameters->mass);
    forces[CAUSE_WIND] = vec_widen(given->wind);
    forces[CAUSE_PUSH] = vec_widen(given->pushed);
    forces[CAUSE_LINK] = link_force(world, id);
    forces[CAUSE_CONTACT] = vec_sub(touch, forces[CAUSE_LINK]);
    // The solver works in floats, so a difference this small is rounding.
    double dust = 1e-6 * (per_velocity * vec_length(velocity.end) + vec_length(forces[CAUSE_LINK]));
    if (vec_length(forces[CAUSE_CONTACT]) < dust)
        forces[CAUSE_CONTACT] = (Vec){0, 0};
    Vec applied = vec_scale(world->terms[mover].accel, given->parameters->mass);
    split_resistance(world, mover, vec_sub(vec_sub(forces[CAUSE_NET], applied), touch), forces);
}

void world_torques(const World *world, uint32_t id, double torques[CAUSE_COUNT]) {
    uint32_t mover = mover_index(world, id);
    memset(torques, 0, CAUSE_COUNT * sizeof(double));
    if (mover_inverse_inertia(world, mover) == 0)
        return;
    const ForceTerms *terms = &world->terms[mover];
    const TickVelocity *velocity = &world->velocities[mover];
    double inertia = 1 / mover_inverse_inertia(world, mover), per_omega = inertia * world->def.rate,
           touch = velocity->spin_contact * per_omega,
           resistance = velocity->spin_medium * per_omega;
    EACH_LINK_OF (link, world, mover)
        torques[CAUSE_LINK] +=
            (link->ends[0] == id ? link->torque_a : link->torque_b) * world->def.rate;
    torques[CAUSE_PUSH] = mover_rigid(world, mover) ? world->rigids[mover].pushed : 0;
    torques[CAUSE_NET] = torques[CAUSE_PUSH] + touch + resistance;
    if (fabs(touch - torques[CAUSE_LINK]) > 1e-6 * fabs(touch))
        torques[CAUSE_CONTACT] = touch - torques[CAUSE_LINK];
    double mean = world->spins[mover].omega - torques[CAUSE_NET] / per_omega / 2;
    torques[CAUSE_DAMPING] =
        terms->floor_static > 0 ? -terms->damping * inertia * mean : resistance;
    torques[CAUSE_FLOOR] = resistance - torques[CAUSE_DAMPING];
}
