// Connections that have joined a room: joining, their views, and being sent away.
#pragma once

#include "server/room/output.h"
#include "server/service/request.h"

RequestHandler request_join, request_view;

// Ends the connection's stream, and tells it why unless `reason` is NULL. The room is not told.
void member_dismiss(Connection *connection, const char *reason);

// For a player that the room has let go.
void member_see_off(Service *service, HostedRoom *hosted, const Departure *departure);

// For a room that is closing.
void members_dismiss_all(Service *service, HostedRoom *hosted);
