// One of the load tester's connections to the daemon, on libuv.
#pragma once

#include <uv.h>

#include "base/address.h"

typedef struct Link Link;

typedef struct {
    void (*on_open)(void *owner);
    void (*on_message)(void *owner, uint32_t request, const void *body, size_t length);
    // The owner must then close the link.
    void (*on_failure)(void *owner, const char *why);
} LinkHooks;

// NULL if there is no descriptor for it.
Link *link_open(uv_loop_t *loop, const Address *address, const struct sockaddr *resolved,
                const LinkHooks *hooks, void *owner);

// No hook is called afterwards. `link` may be NULL.
void link_close(Link *link);

// The same, but it must still be closed.
void link_mute(Link *link);

// Returns false if the link is not open yet, or is far behind with its writing.
bool link_send(Link *link, uint32_t request, const void *body, size_t length);
void link_set_reading(Link *link, bool reads);

// Frees what the links of this thread have shared.
void link_end_thread(void);
