// Players' inputs that wait for the tick for which they are meant.
#pragma once

#include "server/room/state.h"

// Of one player. Past it, the earliest takes effect at once.
enum { MAX_DEFERRED = 256 };

// Whether the command names a tick that has yet to come. If so, it now waits.
bool deferred_add(const Call *call);

// Takes one out, as a command. Its `predicted` is the caller's to free.
Command deferred_take(Room *room, uint32_t position);

// Forgets a player's, or with 0 everyone's.
void deferred_drop(Room *room, uint32_t player);
