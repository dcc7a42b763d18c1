// The web port: the viewer, the metrics, and the same commands and streams over WebSockets.
#pragma once

#include <uv.h>

#include "server/daemon/origins.h"
#include "server/service/service.h"

typedef struct WebPort WebPort;

// `origins` must outlast it.
WebPort *web_port_open(uv_loop_t *loop, Service *service, const Address *address,
                       const Origins *origins, Error *error);

// Closes every connection. Let the loop run out before freeing it.
void web_port_close(WebPort *port);
void web_port_free(WebPort *port);
