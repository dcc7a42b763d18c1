// Messages that a room has made on its thread, for the service to send from its own.
#pragma once

#include "server/stream/transport.h"

// Of the outbox's bytes.
typedef struct {
    uint32_t start, length;
} Extent;

// Clients with the same view are sent snapshots that differ only in their heads, and share a tail.
typedef struct {
    Route route;
    Extent head, tail;
} Parcel;

// Zero it to start.
typedef struct {
    LIST(Parcel) parcels;
    Buffer bytes;
    size_t length; // of all the messages
    Buffer joined; // scratch
    uint32_t roomy_turns;
} Outbox;

enum { MAX_PREFIX_BYTES = 32 };

// The message is the prefix, which may be empty, and then the body.
void outbox_add(Outbox *outbox, const Route *route, const Buffer *prefix, const char *body,
                uint32_t length);

// Sends the parcels from one position up to another.
void outbox_send(Outbox *outbox, uint32_t from, uint32_t to, SendCounters *counters);

void outbox_empty(Outbox *outbox);
void outbox_free(Outbox *outbox);
