// The limits on commands and rooms that several files share. The engine's are in physics/limits.h.
// A limit that only one file enforces, such as a rate or the size of a queue, stands in that file.
// docs/limits.md lists them for users.
#pragma once

#include "physics/limits.h"

#define MAX_HOLD_SECONDS 3600.0
#define MAX_TIMER_SECONDS 1e7
#define MAX_INPUT_LEAD 0.5 // s
#define MAX_REWIND 1.0     // s

enum {
    MAX_STEP_TICKS = 1000000,

    MAX_ROOMS = 1000,
    MAX_PLAYERS = 10000,
    MAX_CONNECTIONS = 20000,
    MAX_HOLDS_PER_PLAYER = 64,
    MAX_HOLDS = 100000,
    MAX_TIMERS = 4096,

    MAX_EVENT_BACKLOG = 16384,
    MAX_NESTING = 32,

    MAX_DATA_BYTES = 1024,
    MAX_COMMAND_BYTES = 64 * 1024,
    MAX_MESSAGE_BYTES = 512 * 1024,
    MAX_SCENE_BYTES = 64 * 1024 * 1024,
};
