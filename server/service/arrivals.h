// Rooms that come to this daemon: from one that has drained or died, or as a scene's standing room.
#pragma once

#include "server/service/state.h"

// Takes over the rooms that an exchange has brought, and looks for those that have no daemon.
void arrivals_take_tidings(Service *service, Tidings *tidings, Micros now);
// Adopts those that are ready.
void arrivals_work(Service *service);
// The reads of their users must be out of the account queue.
void arrivals_abandon(Service *service);
