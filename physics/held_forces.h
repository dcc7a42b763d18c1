// How the pushes and pulls that clients hold on a mover become one force and one torque.
#pragma once

#include "physics/controls.h"

typedef enum {
    HELD_PUSH,
    HELD_PULL,
    HELD_BY_OWNER, // a push, which is the stick if the mover has a control
    HELD_BY_MANY,  // the sum of pushes that are capped already
} HeldKind;

typedef struct {
    uint64_t client;
    HeldKind kind;
    Vec value;     // a push's force, or the point that a pull draws the mover to
    Vec point;     // where it acts, in the mover's own frame
    double torque; // a push's, besides that of its force
    Vec applied;   // set to the force that it comes to
} HeldForce;

typedef LIST(HeldForce) HeldForces;

// Sets a mover's push and torque for the next tick. Each client has at most one push and one pull,
// next to each other in the list. Their sum is cut to `max_force`, which may be UNSET, and a torque
// to that times the radius. A mover that has a control needs this in every tick, even with no
// forces.
void world_apply_held_forces(World *world, uint32_t id, HeldForces *forces, double max_force,
                             const Control *control);

// The force that, held at `point` for the next tick, draws that to `target` without overshoot.
Vec world_pull_force(const World *world, uint32_t id, Vec point, Vec target, double max_force);
