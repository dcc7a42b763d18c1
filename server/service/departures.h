// Rooms that leave this daemon, and the daemon's own leaving.
//
// A room that moves is packed, and stands still until Redis has confirmed its farewell. Only then
// are its players sent after it. The commands that came meanwhile have not been run, and are
// answered with `moved`.
#pragma once

#include "server/service/state.h"

// Takes over the ticket of a `drain`.
void departures_drain(Service *service, Connection *connection, Ticket *ticket);
// Returns when to call it again.
Micros departures_work(Service *service, Micros now);

// For a room that is no longer this daemon's. It must be at home.
void departures_give_up(Service *service, HostedRoom *hosted);

// Whether the daemon is stopping, and has nothing left to store.
bool departures_may_leave(const Service *service);
