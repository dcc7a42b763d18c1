// The room's clock.
#pragma once

#include "server/runner/state.h"

// Returns when it ended.
Micros ticks_run_one(Runner *runner, Micros start);

// Runs what is due, and makes the frames. Returns when it is next due. With `is_wanted`, letters or
// streams are waiting, and a room that cannot keep up leaves them some of its time.
Micros ticks_run(Runner *runner, bool is_wanted);
