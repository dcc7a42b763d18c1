// Acting on all that a room has left in its turn.
#pragma once

#include "server/service/state.h"

// The room may be gone afterwards, and then it returns false.
bool homecoming(Service *service, HostedRoom *hosted);

// Refuses every command that the room has not answered. With no `error`, each has its own.
void refuse_tickets(Service *service, HostedRoom *hosted, const Error *error);
