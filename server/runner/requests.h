// Running a command in the room, and answering it.
#pragma once

#include "server/runner/state.h"

// Builds the room. The turn has ended if it could not.
void requests_open(Runner *runner, Errand *errand);

// Returns the time that counts against the connection's share.
Micros requests_run(Runner *runner, const Letter *letter);
