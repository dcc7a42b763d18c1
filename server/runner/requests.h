// Running a command in the room, and answering it.
#pragma once

#include "server/runner/state.h"

// Tells everyone that the room is closed, and ends the turn.
void requests_close(Runner *runner);

// Returns the time that counts against the connection's share.
Micros requests_run(Runner *runner, const Letter *letter);
