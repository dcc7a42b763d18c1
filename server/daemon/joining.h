// Joining a cluster, as the daemon starts.
#pragma once

#include <uv.h>

#include "server/daemon/settings.h"
#include "server/service/service.h"

// It returns once the daemon may take clients. Close any `*link` afterwards either way.
bool join_cluster(uv_loop_t *loop, Service *service, const Settings *settings, RedisLink **link,
                  Error *error);
