#include "physics/legs.h"

#include "physics/sleep.h"
#include "physics/walls.h"
#include "physics/zones.h"

// A shape's contacts are found on its chord, so it takes a true path only if that is this near.
#define MAX_PATH_OFFSET 0.05 // of its extent

// A constrained mover's velocity is worked back from its end velocity under the applied forces
// alone. That is the one choice for which a bounce neither makes nor loses energy.
Vec mover_velocity_at(const World *world, uint32_t mover, double time) {
    const Body *body = &world->bodies[mover];
    if (body->flags & BODY_SUBSTEPPED)
        return substep_body(world, mover)->start.linear;
    if (body->flags & (BODY_CONSTRAINED | BODY_FIXED))
        return vec_add_scaled(world->velocities[mover].end, world->terms[mover].accel,
                              -seconds_left(world, time));
    if (body->flags & BODY_ASLEEP)
        return (Vec){0, 0};
    return fly(&world->terms[mover], body->velocity, (time - body->leg_start) * world->tick)
        .velocity;
}

Twist mover_twist_at(const World *world, uint32_t mover, double time) {
    uint32_t flags = world->bodies[mover].flags;
    if (flags & BODY_SUBSTEPPED)
        return substep_body(world, mover)->start;
    Twist twist = {mover_velocity_at(world, mover, time), world->spins[mover].omega};
    const Rigid *rigid = mover_rigid(world, mover);
    if (rigid && !(flags & BODY_ASLEEP))
        twist.angular += rigid->omega_change -
                         rigid->torque * rigid->inverse_inertia * seconds_left(world, time);
    return twist;
}

// Only the chord was swept, so the true path is taken only where no segment lies between the two.
static Vec true_position(World *world, uint32_t mover, Vec on_chord, Vec on_path) {
    double offset2 = vec_length2(vec_sub(on_path, on_chord));
    if (offset2 < square(1e-9) || (world->bodies[mover].flags & BODY_RIGID &&
                                   offset2 > square(MAX_PATH_OFFSET * mover_extent(world, mover))))
        return on_chord;
    bool out =
        world->def.edges == EDGES_BOUNCE && !box_contains((Box){.high = world->def.size}, on_path);
    return out || walls_between(world, on_chord, on_path, world->colliders[mover].filter) ? on_chord
                                                                                          : on_path;
}

Vec leg_end(World *world, uint32_t mover, float time) {
    Body *body = &world->bodies[mover];
    if (body->flags & BODY_FIXED)
        return world->velocities[mover].end;
    if (body->flags & BODY_ASLEEP) {
        sleep_wake(world, mover);
        body->flags |= body->flags & BODY_WAS_CONSTRAINED ? BODY_CONSTRAINED : 0;
    }
    Vec at = mover_leg_end(world, mover, body_position(body, time)), velocity;
    if (body->flags & BODY_CONSTRAINED) {
        velocity = mover_velocity_at(world, mover, time);
    } else {
        Flight flight = fly(&world->terms[mover], body->velocity,
                            ((double)time - body->leg_start) * world->tick);
        at = true_position(world, mover, at, vec_add(body->at, flight.move));
        velocity = flight.velocity;
    }
    if (world->zones.list.count)
        zones_follow_leg(world, mover, body->at, at);
    body->at = at;
    body->velocity = velocity;
    body->leg_start = time;
    body->legs++;
    return velocity;
}

void leg_begin(World *world, uint32_t mover, Vec velocity) {
    Body *body = &world->bodies[mover];
    const ForceTerms *terms = &world->terms[mover];
    Vec *end = &world->velocities[mover].end, change = vec_sub(velocity, body->velocity);
    mover_add_contact(world, mover, change);
    if (body->flags & BODY_CONSTRAINED) {
        *end = vec_limit(vec_add(*end, change), terms->max_speed);
        body->travel = vec_limit(vec_add_scaled(body->travel, change, world->tick),
                                 terms->max_speed * world->tick);
        return;
    }
    body->velocity = vec_limit(velocity, terms->max_speed);
    Flight flight = fly(terms, body->velocity, seconds_left(world, body->leg_start));
    *end = flight.velocity;
    body->travel = vec_scale(flight.move, 1 / (1 - (double)body->leg_start));
}

void leg_halt(World *world, uint32_t mover) {
    Body *body = &world->bodies[mover];
    if (body->flags & BODY_FIXED)
        return;
    if (body->flags & BODY_SUBSTEPPED) {
        SubstepBody *own = substep_body(world, mover);
        own->is_halted = world->substeps.islands.items[own->island].is_lossy = true;
        leg_from_drift(world, world->colliders[mover].solver);
        return;
    }
    body->travel = (Vec){0, 0};
    body->flags |= BODY_CONSTRAINED;
    if (body->flags & BODY_RIGID) {
        world->rigids[mover].omega_change += world->spins[mover].omega;
        mover_set_omega(world, mover, 0, body->leg_start);
    }
}

void leg_from_drift(World *world, uint32_t index) {
    uint32_t mover = world->solver.movers.items[index];
    const Pose *pose = &world->substeps.bodies.items[index].pose;
    Body *body = &world->bodies[mover];
    Twist drift = substep_drift(world, index);
    body->at = pose->at;
    body->travel = vec_scale(drift.linear, world->tick);
    body->leg_start = (float)world->substeps.start;
    body->legs++;
    world->spins[mover] =
        (Spin){pose->angle - drift.angular * world->substeps.start * world->tick, drift.angular};
}
