// The rooms that players open: finding a seat in one, opening one, and closing the empty ones.
#pragma once

#include "server/service/state.h"

// For a join that names a scene. NULL, with the errand's error set, if there is no room for it.
HostedRoom *matches_find_room(Service *service, Ticket *ticket);

// Closes those that have been empty for their scene's `linger`.
void matches_close_lingering(Service *service, Micros now);

// The first to sit down in an empty match is charged for it, as if they had opened it. If that is
// past their share, it sets the errand's error.
bool matches_admit(Service *service, HostedRoom *hosted, Errand *errand);
