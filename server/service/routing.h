// A command for a room that may be on another daemon. It is parked until the directory is newer
// than the command, so that nobody is sent to where a room was, or told that a new one is not
// there.
#pragma once

#include "server/service/state.h"

// Returns false if the command is for this daemon to run or refuse. Otherwise it has taken over the
// ticket, and has answered or parked it.
bool routing_takes(Service *service, Connection *connection, Ticket *ticket);

// Appends the parked tickets that may go on, which are then the caller's.
void routing_unpark(Service *service, Tickets *ready);

// Sets the error for a command whose room is not here: `moved`, or else `busy`.
void routing_point_to(const Service *service, Ticket *ticket, const char *room);
// The room's name, with the `server` and `url` of any other daemon that has it.
json_t *routing_whereabouts(const Service *service, const char *room);

// Readies a join for a room here. Its secret will tell any daemon which room the seat is in.
void routing_prepare_join(const Service *service, const HostedRoom *hosted, Errand *errand);
