// Players' inputs that wait for the tick for which they are meant.
#pragma once

#include "server/room/state.h"

// Of one player: in all, and of the op `input` for one tick, since each of those may run a hook.
enum { MAX_DEFERRED = 256, MAX_DEFERRED_PRESSES = 8 };

// Whether the command would pass one of those bounds. The player's earliest must then take effect
// at once.
bool deferred_is_full(const Call *call);

// Whether the command names a tick that has yet to come. If so, it now waits.
bool deferred_add(const Call *call);

// Takes one out, as a command. Its `predicted` is the caller's to free.
Command deferred_take(Room *room, uint32_t position);

// Forgets the forces that are meant for a mover, or with NULL all of them.
void deferred_drop_forces(Room *room, const Mover *mover);

// Forgets a player's, or with 0 everyone's.
void deferred_drop(Room *room, uint32_t player);
