// A small world of the chosen movers, which starts from a snapshot and runs on ahead of it.
#pragma once

#include "client/predict/neighbourhood.h"
#include "physics/held_forces.h"

typedef struct {
    Vec at, velocity;
    double angle, omega;
} Motion;

typedef struct {
    uint64_t tick;
    Report report;
} TimedContact;

// Zero it to start.
typedef struct {
    World *world;
    uint32_t scenery_version, last_geometry_id;
    Neighbours movers;

    uint64_t first_tick, tick;
    LIST(Motion) paths;          // those of all the movers, for each tick from the first
    LIST(TimedContact) contacts; // of the player's own mover; the caller empties it

    uint32_t inputs_taken;
    uint64_t ready[MAX_ACTIONS];
    LIST(uint8_t) states; // beside the movers
    HeldForces forces;
} Rollback;

// Goes back to the model's snapshot, with `movers`. The scenery must be complete.
void rollback_restart(Rollback *rollback, const Model *model, const InputLog *inputs);
void rollback_advance(Rollback *rollback, const Model *model, const InputLog *inputs,
                      uint64_t tick);
void rollback_free(Rollback *rollback);

// `tick` may have a fraction, and is held within those that have been run.
Motion rollback_motion(const Rollback *rollback, const Neighbour *mover, double tick);
