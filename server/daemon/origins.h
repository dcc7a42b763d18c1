// Which web pages may connect. A browser lets any page open a WebSocket to any address, and lets a
// page's own name be pointed at this machine, so both the Origin and the Host are checked.
#pragma once

#include "base/address.h"
#include "base/memory.h"

// scheme://host[:port], in lower case and without a default port, as browsers send it.
typedef struct {
    char text[160];
} Origin;

typedef struct {
    bool is_loopback; // the address that the port is bound to
    Origin public;    // of a proxy in front; may be empty
    LIST(Origin) allowed;
} Origins;

// Takes a URL, with or without a path. `option` names it in an error.
bool origin_parse(const char *url, const char *option, Origin *origin, Error *error);

// These take a header's value, or NULL if there was none.
bool origins_allow_host(const Origins *origins, const char *host);
bool origins_allow_page(const Origins *origins, const char *origin, const char *host);
