// The ops `save` and `restore`: a room's world, state, timers and random numbers, kept in memory.
// The players are no part of a save.
#pragma once

#include "server/room/state.h"

// In place of any of that name.
bool saves_put(Room *room, const char *name, Error *error);
bool saves_restore(Room *room, const char *name, Micros now, Error *error);

// Goes back to a save's bytes, and takes the reference to its private state, which may be NULL.
// Returns false if they are malformed.
bool saves_apply(Room *room, Reader *in, uint32_t format, json_t *private_state, Micros now);

void saves_clear(Room *room);
