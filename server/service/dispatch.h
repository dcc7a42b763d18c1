// A JSON command's way from bytes to its reply.
#pragma once

#include "server/service/state.h"

// Returns the time that counts against the connection's share.
Micros dispatch(Service *service, Connection *connection, const Route *route, const void *body,
                size_t length);
