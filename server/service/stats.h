// What the daemon says of itself.
#pragma once

#include "server/service/request.h"

RequestHandler request_hello, request_stats;

// The part of `stats` that concerns no one room.
json_t *stats_gather(Service *service);
