// Handing a connection's command to the room.
#pragma once

#include "server/runner/state.h"

Actor actor_of(const Runner *runner, const Errand *errand);
RequestHandler request_in_room;
