// The daemon's event loop.
#pragma once

#include <uv.h>

#include "server/daemon/nanomsg_port.h"

// Serves until SIGINT or SIGTERM. It calls `on_ready` once either would stop it cleanly.
void loop_run(uv_loop_t *events, Service *service, NanomsgPort *port,
              void (*on_ready)(void *context), void *context);
