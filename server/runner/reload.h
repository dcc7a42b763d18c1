#pragma once

#include "server/runner/state.h"

// Puts a saved scene or its rules into the room, or tells the room why it did not load.
void runner_reload(Runner *runner, const Reload *reload);
RequestHandler request_reload;
