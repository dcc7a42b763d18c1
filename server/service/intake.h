// Takes in messages, and holds back those of a client that is over its share of the daemon's time.
//
// Such a client is made to wait rather than refused, so a script that asks one thing at a time only
// runs slower. Refusals begin once it has a long queue.
#pragma once

#include "server/service/state.h"

// Serves the clients that were held back, one message each in turn. Returns when to call it again.
Micros intake_serve_backlog(Service *service);

// Call it first, whenever the daemon wakes.
void intake_notice_stall(Service *service, Micros now);
