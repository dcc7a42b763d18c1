// Runs one room: its commands, its clock and its streams. It is on one thread at a time, and shares
// nothing that changes with the service or with any other room.
#pragma once

#include "server/runner/mail.h"

typedef struct Runner Runner;

typedef struct {
    RoomOptions room;
    uint32_t run_id; // tells this run of the daemon from every other
    bool validates;  // room_validate runs after every tick
} RunnerOptions;

// Takes over the room.
Runner *runner_create(Room *room, const RunnerOptions *options);
// The room is built in a turn of its own, so that journals can be attached to it before its rules
// start.
Runner *runner_create_unbuilt(const char *name, Scene *scene, const RoomSetup *setup,
                              const RunnerOptions *options);

// Errands that it has not answered stay their sender's.
void runner_destroy(Runner *runner);

// NULL until it is built. Touch it only between turns.
Room *runner_room(const Runner *runner);

// Does what the letters ask and what is due, for a few milliseconds or one tick.
void runner_take_turn(Runner *runner, RoomTurn *turn);
