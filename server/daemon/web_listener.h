// Accepts the web port's connections, and looks at each one's request line before handing it on.
//
// The listener is our own, because that of libwebsockets 4.1 binds every interface for some
// addresses that name only one. The request line is read here, because libwebsockets gives a path
// only after it has decoded and tidied it: /metrics; and /metrics%0a would both be /metrics, which
// a proxy in front does not expect.
#pragma once

#include <uv.h>

#include "base/address.h"
#include "base/memory.h"

typedef struct Arrival Arrival;

typedef struct {
    // Takes over the descriptor, on which nothing has been read. `target` is the path and the
    // query, exactly as they were sent.
    void (*on_request)(void *context, int descriptor, const char *target);
    void *context;

    int descriptor;
    uv_poll_t acceptable;
    uv_timer_t timer;
    LIST(Arrival *) arrivals; // those whose request line has not come yet, oldest first
} WebListener;

// Set the first two members before. It must stay where it is until the loop has run after closing.
bool web_listener_open(WebListener *listener, uv_loop_t *loop, const Address *address,
                       Error *error);
void web_listener_close(WebListener *listener);
