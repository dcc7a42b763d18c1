// One raw REQ socket, which reconnects by itself. No other file on this side knows nanomsg.
#pragma once

#include "proto/address.h"
#include "proto/buffer.h"
#include "proto/clock.h"

typedef struct {
    int socket;
    uint64_t connections; // made so far, as last seen
} Pipe;

bool pipe_open(Pipe *pipe, const Address *address);
void pipe_close(Pipe *pipe);

// The message is dropped if there is no connection.
void pipe_send(const Pipe *pipe, uint32_t request, const void *body, size_t length);
bool pipe_receive(const Pipe *pipe, uint32_t *request, Buffer *body);

int pipe_descriptor(const Pipe *pipe);
bool pipe_is_connected(const Pipe *pipe);

// True once for each connection, when it is ready to be sent on.
bool pipe_has_reconnected(Pipe *pipe);

// Until a message or a signal comes, or the time is up.
void pipe_wait(const Pipe *pipe, Micros duration);
