// What a room may still take of the daemon's memory.
#pragma once

#include "server/room/state.h"

// With their shares of the solver's and the streams' memory.
enum { BYTES_A_MOVER = 700, BYTES_A_PLAYER = 2000 };

// Counts so many bytes against what the room may grow by, or refuses with `full`.
bool memory_admit(Room *room, size_t bytes, Error *error);
