#pragma once

#include "server/runner/state.h"

// Runs the rules, and passes on all that has come out of the room. Call it after each change.
void runner_flush(Runner *runner);
