// The daemons of a cluster that a run has been sent to. Any thread may use them.
#pragma once

#include "client/load/run.h"

// As link_open. It is also NULL if the host has no address.
Link *daemons_dial(Run *run, uv_loop_t *loop, const Address *address, const LinkHooks *hooks,
                   void *owner);
void daemons_free(Run *run);
