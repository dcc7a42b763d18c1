// The room's clock: ticks that are due, and those that the op `step` asks for.
#pragma once

#include "server/runner/state.h"

RequestHandler request_step;

// Runs what is due, and makes the frames. Returns when it is next due. With `is_wanted`, letters or
// streams are waiting, and a room that cannot keep up leaves them some of its time.
Micros ticks_run(Runner *runner, bool is_wanted);

// Answers the steps that are waiting. `why` completes "the room was".
void ticks_cancel_steps(Runner *runner, const char *why);
