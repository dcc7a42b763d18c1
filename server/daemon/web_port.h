// The web port: the viewer, the metrics, and the same commands and streams over WebSockets.
#pragma once

#include <uv.h>

#include "server/daemon/origins.h"
#include "server/service/service.h"

typedef struct WebPort WebPort;

// `origins` and `www` must outlast it. `www` is as from www_root, or NULL.
WebPort *web_port_open(uv_loop_t *loop, Service *service, const Address *address,
                       const Origins *origins, const char *www, Error *error);

// Closes every connection. Let the loop run out before freeing it.
void web_port_close(WebPort *port);
void web_port_free(WebPort *port);

// Closes the WebSockets that were opened before then, and have sent nothing. Returns how many.
uint32_t web_port_hang_up_on_mute(WebPort *port, Micros opened_before);
