// Messages that a room has made on its thread, for the service to send from its own.
#pragma once

#include "server/stream/transport.h"

typedef struct {
    Route route;
    uint32_t start, length; // in the outbox's bytes
} Parcel;

// Zero it to start.
typedef struct {
    LIST(Parcel) parcels;
    Buffer bytes;
} Outbox;

void outbox_add(Outbox *outbox, const Route *route, const Buffer *message);

// Sends the parcels from one position up to another.
void outbox_send(const Outbox *outbox, uint32_t from, uint32_t to, SendCounters *counters);

void outbox_empty(Outbox *outbox);
void outbox_free(Outbox *outbox);
