// Forces on movers: adding them up for the step, and telling them apart again afterwards.
#include "physics/state.h"

// A critically damped spring of this rate covers 90% of the way in 0.3 s.
#define PULL_RATE 13.0 // 1/s

// Where a force is capped, a pull plans to brake with this share of it.
#define PULL_BRAKING 0.7

void force_terms_refresh(World *world, uint32_t mover) {
    Body *body = &world->bodies[mover];
    BodyInputs *given = &world->inputs[mover];
    body->flags &= (uint16_t) ~(BODY_STALE | BODY_COASTS);
    if (body->flags & BODY_FIXED) {
        world->terms[mover] = (ForceTerms){.max_speed = (float)MAX_SPEED};
        given->gravity = given->wind = given->pushed = (FloatVec){0, 0};
        return;
    }
    Medium medium = zones_medium_at(world, body->at);
    Vec wind = vec_add(medium.wind, world->blow);
    double floor_static =
        is_set(medium.floor_static) ? greater(medium.floor_static, medium.floor) : medium.floor;
    world->terms[mover] = (ForceTerms){
        .accel = vec_add_scaled(medium.gravity, vec_add(wind, given->push), 1 / given->mass),
        .damping = (float)given->damping,
        .drag = (float)(medium.drag / given->mass),
        .floor = (float)(medium.floor * FLOOR_GRAVITY),
        .floor_static = (float)(floor_static * FLOOR_GRAVITY),
        .max_speed = (float)(is_set(given->max_speed) ? given->max_speed : MAX_SPEED),
        .resisted = given->damping > 0 || medium.drag > 0 || floor_static > 0,
    };
    given->gravity = vec_narrow(medium.gravity);
    given->wind = vec_narrow(wind);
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
        .mass = given->mass,
        .bounce = given->bounce,
        .friction = given->friction,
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

void world_set_blow(World *world, Vec force) {
    world->all_stale |= !vec_equal(world->blow, force);
    world->blow = force;
}

// client/js/jostle.js predicts a pull by this same law.
// The gains put both poles of the sampled system at e^(−rate × tick), so it holds at any tick rate.
Vec world_pull_force(const World *world, uint32_t id, Vec target, double max_force) {
    uint32_t mover = mover_index(world, id);
    const Body *body = &world->bodies[mover];
    const BodyInputs *given = &world->inputs[mover];
    double pole = decay(PULL_RATE * world->tick);
    double stiffness = square((1 - pole) / world->tick),
           damping = (1 - pole) * (3 + pole) / (2 * world->tick);

    Vec offset = vec_sub(target, body->at);
    Vec ambient =
        vec_add_scaled(vec_widen(given->gravity), vec_widen(given->wind), 1 / given->mass);
    double most = max_force / given->mass, spare = greater(most - vec_length(ambient), 0.1 * most);
    Vec wanted = vec_limit(vec_scale(offset, stiffness / damping),
                           sqrt(2 * PULL_BRAKING * spare * vec_length(offset)));
    Vec accel = vec_sub(vec_scale(vec_sub(wanted, body->velocity), damping), ambient);
    return vec_limit(vec_scale(accel, given->mass), max_force);
}

static Vec link_force(const World *world, uint32_t id) {
    Vec total = {0, 0};
    list_each (link, &world->links.list)
        if (link->def.a == id || link->def.b == id)
            total = vec_add_scaled(total, link->total, link->def.a == id ? 1 : -1);
    return vec_scale(total, world->def.rate);
}

// The step keeps only what the medium took in all. Drag and damping follow from the mean velocity,
// and what is left over belongs to the speed cap or the floor.
static void split_resistance(const World *world, uint32_t mover, Vec resistance,
                             Vec forces[CAUSE_COUNT]) {
    const ForceTerms *terms = &world->terms[mover];
    TickVelocity velocity = world->velocities[mover];
    double mass = world->inputs[mover].mass;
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
    double per_velocity = given->mass * world->def.rate;
    Vec touch = flags & BODY_HAS_CONTACT_CHANGE
                    ? vec_scale(vec_widen(velocity.contact), per_velocity)
                    : (Vec){0, 0};
    forces[CAUSE_NET] = vec_scale(vec_sub(velocity.end, velocity.start), per_velocity);
    forces[CAUSE_GRAVITY] = vec_scale(vec_widen(given->gravity), given->mass);
    forces[CAUSE_WIND] = vec_widen(given->wind);
    forces[CAUSE_PUSH] = vec_widen(given->pushed);
    forces[CAUSE_LINK] = link_force(world, id);
    forces[CAUSE_CONTACT] = vec_sub(touch, forces[CAUSE_LINK]);
    // The solver's floats leave dust in the difference.
    double dust = 1e-6 * (per_velocity * vec_length(velocity.end) + vec_length(forces[CAUSE_LINK]));
    if (vec_length(forces[CAUSE_CONTACT]) < dust)
        forces[CAUSE_CONTACT] = (Vec){0, 0};
    Vec applied = vec_scale(world->terms[mover].accel, given->mass);
    split_resistance(world, mover, vec_sub(vec_sub(forces[CAUSE_NET], applied), touch), forces);
}
