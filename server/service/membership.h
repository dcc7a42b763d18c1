// A daemon's exchanges with its cluster, and what follows from them. The rest of its part there is
// in listings, placement, routing, arrivals and departures.
#pragma once

#include "server/service/state.h"

// Takes in what an exchange has brought, if one has ended.
void membership_receive(Service *service, Micros now);
// Begins the next, if that is due. Returns when to call it again.
Micros membership_send(Service *service, Micros now);

// The stores must be destroyed first.
void membership_end(Service *service);
