// Binary inputs. Each lists every force that a client holds, and acks a snapshot.
#pragma once

#include "server/service/state.h"

// Turns what has changed since the connection's last input into push, pull and blow commands.
// Returns the time that the rules took over it.
Micros input_apply(Service *service, Connection *connection, const void *body, size_t length);
