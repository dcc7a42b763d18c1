// The connections that have joined the room.
#pragma once

#include "server/room/output.h"
#include "server/runner/state.h"

RequestHandler request_join, request_view;

// Ends its stream. The client is told why, unless `reason` is NULL. The player stays.
void member_dismiss(Runner *runner, Member *member, const char *reason);

// For a player that has left.
void member_see_off(Runner *runner, const Departure *departure);

// With a `reason`, each is sent its last events too.
void members_dismiss_all(Runner *runner, const char *reason);
// For a room that has gone to another daemon.
void members_send_after_room(Runner *runner);
