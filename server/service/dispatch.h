// Reading a JSON command, checking the right to it, and answering it or sending it to its room.
#pragma once

#include "server/service/state.h"

typedef enum {
    DISPATCHED_NOT_YET, // nothing was done: it must wait for its connection's earlier ones
    DISPATCHED,
    DISPATCHED_FOR_ADMIN, // it needed the admin right, and had it
} Dispatched;

Dispatched dispatch(Service *service, Connection *connection, const Route *route, const void *body,
                    size_t length);

// Goes on with the commands that have waited for the cluster's directory.
void dispatch_unparked(Service *service);
