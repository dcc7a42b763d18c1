// Passes on what a room has to say.
#pragma once

#include "server/service/state.h"

// Call it after every change to a room. It runs the rules, logs their lines, dismisses the players
// that have gone, and starts the streams afresh if time has jumped.
void hosted_room_flush(Service *service, HostedRoom *hosted);
