// How the pushes and pulls that clients hold on a mover become one force.
#pragma once

#include "physics/world.h"

typedef struct {
    uint64_t client;
    bool is_pull;
    Vec value;   // a push's force, or the point that a pull draws the mover to
    Vec applied; // set to the force that it comes to
} HeldForce;

// Sets a mover's push for the next tick. Each client has at most one push and one pull, next to
// each other in the list, and their sum is cut to `max_force`.
void world_apply_held_forces(World *world, uint32_t id, HeldForce *forces, uint32_t count,
                             double max_force);

// The force that, held for the next tick, draws a mover to `target` without overshoot.
Vec world_pull_force(const World *world, uint32_t id, Vec target, double max_force);
