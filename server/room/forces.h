// Ending held forces other than at their holders' request.
#pragma once

#include "server/room/state.h"

// Ends the forces without a time limit whose clients were last heard before then.
void forces_lapse(Room *room, Micros silent_before);

// Ends the forces that one client holds without a time limit.
void forces_let_go(Room *room, const ClientIdentity *identity);

// Ends the forces that players may no longer hold on a mover.
void forces_enforce_ownership(Room *room, const Mover *mover);
