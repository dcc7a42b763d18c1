// Ending one leg of a mover's path, and beginning the next.
#pragma once

#include "physics/state.h"

static inline double seconds_left(const World *world, double time) {
    return (1 - time) * world->tick;
}

static inline SubstepBody *substep_body(const World *world, uint32_t mover) {
    return &world->substeps.bodies.items[world->colliders[mover].solver];
}

// A mover's true velocity, which its leg only averages. That of a substepped one is the one at the
// start of the substep.
Vec mover_velocity_at(const World *world, uint32_t mover, double time);
Twist mover_twist_at(const World *world, uint32_t mover, double time);

// Brings a mover to `time`, and returns its velocity then.
Vec leg_end(World *world, uint32_t mover, float time);

// Sets it off again from there.
void leg_begin(World *world, uint32_t mover, Vec velocity);

// Changes its omega from there on.
static inline void leg_add_spin(World *world, uint32_t mover, double change) {
    if (change == 0)
        return;
    mover_set_omega(world, mover, world->spins[mover].omega + change,
                    world->bodies[mover].leg_start);
    world->velocities[mover].spin_contact += (float)change;
}

// Holds a mover where it is for the rest of the tick or substep. It keeps its velocity.
void leg_halt(World *world, uint32_t mover);

// How a body of the substep moves in it.
static inline Twist substep_drift(const World *world, uint32_t index) {
    const SubstepBody *body = &world->substeps.bodies.items[index];
    return body->is_halted
               ? (Twist){0}
               : twist_add_scaled(world->substeps.velocities.items[index], body->shift, 1);
}

// Makes that drift its mover's leg, from the start of the substep.
void leg_from_drift(World *world, uint32_t index);
