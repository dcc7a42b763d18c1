// The event `separate`. The world reports only that a contact begins, so its end is found by
// comparing what touched before a tick with what does after. For any two things, `contact` and
// `separate` take turns.
#pragma once

#include "server/room/state.h"

// Call it before a step, and before a command that may remove something.
void separations_prepare(Room *room);
// Adds to the world's reports.
void separations_end_tick(Room *room);
