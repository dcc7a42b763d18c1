// Shares one thread between the rooms' ticks, and then between their streams.
#pragma once

#include "server/service/request.h"

// Gives each room that is due a turn. Returns when one is next due.
Micros scheduler_run_rooms(Service *service);

// Gives some of the queued streams a turn. Returns whether none is left.
bool scheduler_run_streams(Service *service);

// Tells the room when each of its guests was last heard, and forgets those that hold nothing now.
void scheduler_update_guests(const Service *service, HostedRoom *hosted);

RequestHandler request_step;

// Answers the steps that are waiting. `why` is what happened to the room: "closed", for instance.
void scheduler_cancel_steps(Service *service, HostedRoom *hosted, const char *why);
