// The daemon's event loop.
#pragma once

#include <uv.h>

#include "server/daemon/nanomsg_port.h"
#include "server/daemon/web_port.h"

// Serves until SIGINT or SIGTERM, after which it leaves any cluster. It calls `on_ready` once
// either would stop it cleanly. `web` may be NULL.
void loop_run(uv_loop_t *events, Service *service, Workers *pool, NanomsgPort *port, WebPort *web,
              void (*on_ready)(void *context), void *context);
