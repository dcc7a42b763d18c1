// The connection to Redis. hiredis runs on a thread of its own, so that neither DNS nor a large
// reply holds up the loop, and no work of the disk's holds up the lease.
#pragma once

#include <uv.h>

#include "server/cluster/link.h"
#include "server/daemon/redis_url.h"

// `url` and `prefix` must outlast it. NULL if there is no thread for it.
RedisLink *redis_link_open(uv_loop_t *loop, const RedisUrl *url, const char *prefix, Error *error);
// Waits for a call that is under way. Its memory goes when the loop next runs.
void redis_link_close(RedisLink *base);
