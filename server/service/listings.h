// What a daemon tells its cluster of itself and of its rooms.
#pragma once

#include "server/service/state.h"

// Publishes what has changed. An exchange must begin at once, or a room might be listed after its
// farewell.
void listings_publish(Service *service, Micros now);
// Everything is published again.
void listings_forget(Service *service);

json_t *listing_describe(const Service *service, const HostedRoom *hosted, Micros now);
