// The daemon's event loop.
#pragma once

#include <uv.h>

#include "server/daemon/nanomsg_port.h"

// Serves until SIGINT, SIGTERM or SIGHUP, and returns which. It calls `on_ready` once any of them
// would stop it cleanly.
int loop_run(uv_loop_t *events, Service *service, NanomsgPort *port,
             void (*on_ready)(void *context), void *context);
