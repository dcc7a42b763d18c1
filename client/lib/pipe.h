// One raw REQ socket, and keeping it connected. No other file on this side knows nanomsg.
//
// nanomsg is given numeric addresses alone. By itself it refuses a name with `_` in it, and tries
// only one address of a name that has several.
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "client/lib/lookup.h"

typedef struct {
    int socket;
    int endpoint;         // nanomsg's id for the address being tried, or 0
    uint64_t connections; // made so far, as last seen

    bool is_aimed; // at a host that it has yet to reach
    Address host;
    bool is_named;  // and not a numeric address
    Lookup *lookup; // under way, or NULL
    Addresses addresses;
    uint32_t next_address;
    Address dialled;
    uint64_t failures; // to connect, when that address was dialled
    Micros dialled_at, looked_up_at, patience;
} Pipe;

// Returns false if no socket can be had.
bool pipe_open(Pipe *pipe, const Address *host);
void pipe_close(Pipe *pipe);

// While there is no connection, moves on through the host's addresses. Returns when to call it
// next.
Micros pipe_work(Pipe *pipe, Micros now);

// Hangs up and connects again, for a link that has gone silent.
void pipe_redial(Pipe *pipe, Micros now);

// Hangs up, and connects to another host from now on.
void pipe_aim(Pipe *pipe, const Address *host, Micros now);
// Whether the address that it is trying has refused it.
bool pipe_is_refused(const Pipe *pipe);

// Returns false if there is no connection, or its buffer is full.
bool pipe_send(const Pipe *pipe, uint32_t request, const void *body, size_t length);
bool pipe_receive(const Pipe *pipe, uint32_t *request, Buffer *body);

int pipe_descriptor(const Pipe *pipe);
bool pipe_is_connected(const Pipe *pipe);

// True once for each connection, when it is ready to be sent on.
bool pipe_has_reconnected(Pipe *pipe);

// Until a message or a signal comes, or the time is up.
void pipe_wait(const Pipe *pipe, Micros duration);
