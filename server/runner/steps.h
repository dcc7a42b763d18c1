// The op `step`: commands, then ticks, and what was seen during them.
#pragma once

#include "server/runner/state.h"

RequestHandler request_step;

// Goes on with the first that is waiting, for a few milliseconds.
void steps_continue(Runner *runner);

// Answers those that are waiting. `why` completes "the room was".
void steps_cancel(Runner *runner, const char *why);
