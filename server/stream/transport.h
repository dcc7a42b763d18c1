// How a message gets back to a client, whatever carries it.
#pragma once

#include "base/buffer.h"

typedef struct Route Route;

enum { SEND_HEADROOM = 32 };

typedef struct {
    // Returns false if it knows that the message is lost. One that it takes may be lost too.
    bool (*send)(const Route *route, const void *body, size_t length);
    // The same, but it may write over the SEND_HEADROOM bytes before the body, and so need not copy
    // it. NULL where that would save nothing.
    bool (*send_in_place)(const Route *route, void *body, size_t length);
    void *context;
    bool reports_disconnects; // so a connection that is silent is still there
    bool is_local;            // loopback, where everyone is an admin unless a token was chosen
    size_t window_bytes;      // how much can wait for one client before more would be lost
} Transport;

enum { MAX_ROUTE_BYTES = 36 };

// Where a message came from, and so where its reply goes.
struct Route {
    const Transport *transport;
    uint32_t connection;
    uint32_t request; // 0 if the transport has no request ids
    uint32_t source;  // stands for the client's address; 0 for one on this machine
    uint32_t header_length;
    uint8_t header[MAX_ROUTE_BYTES]; // the transport's own
};

typedef struct {
    uint64_t messages, bytes, failures;
} SendCounters;

// A failure needs no more than counting: a client asks again for a reply that does not come, and a
// stream recovers from its acks.
static inline void count_sent(SendCounters *counters, size_t length, bool is_taken) {
    counters->messages++;
    counters->bytes += length;
    counters->failures += !is_taken;
}

static inline void route_send(const Route *route, const Buffer *message, SendCounters *counters) {
    count_sent(counters, message->count,
               route->transport->send(route, message->items, message->count));
}

static inline void route_send_in_place(const Route *route, char *body, size_t length,
                                       SendCounters *counters) {
    const Transport *transport = route->transport;
    count_sent(counters, length,
               transport->send_in_place ? transport->send_in_place(route, body, length)
                                        : transport->send(route, body, length));
}
