// The driver of a room that simulates.
#pragma once

#include "server/room/driver.h"

extern const RoomDriver live_driver;

// The part of a tick that a journal does not record, because it can be done again: the forces are
// applied, the world steps, and timers fire. No force lapses, and no rules run.
void room_advance(Room *room);
