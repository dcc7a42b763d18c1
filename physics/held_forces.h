// How the pushes and pulls that clients hold on a mover become one force and one torque.
#pragma once

#include "physics/world.h"

typedef struct {
    uint64_t client;
    bool is_pull;
    Vec value;     // a push's force, or the point that a pull draws the mover to
    Vec point;     // where it acts, in the mover's own frame
    double torque; // a push's, besides that of its force
    Vec applied;   // set to the force that it comes to
} HeldForce;

// Sets a mover's push and torque for the next tick. Each client has at most one push and one pull,
// next to each other in the list. Their sum is cut to `max_force`, and a torque to that times the
// radius.
void world_apply_held_forces(World *world, uint32_t id, HeldForce *forces, uint32_t count,
                             double max_force);

// The force that, held at `point` for the next tick, draws that to `target` without overshoot.
Vec world_pull_force(const World *world, uint32_t id, Vec point, Vec target, double max_force);
