// How messages lie on a connection: nanomsg's TCP mapping, or a WebSocket. A process gets only 512
// of nanomsg's sockets, and a client of libwebsockets would cost the tester more than it costs the
// daemon, so the load tester frames both itself.
#pragma once

#include "base/address.h"
#include "base/buffer.h"

typedef enum {
    FRAME_INCOMPLETE,
    FRAME_GREETING,
    FRAME_MESSAGE,
    FRAME_PING,
    FRAME_FAILURE
} FrameKind;

typedef struct {
    FrameKind kind;
    size_t used; // bytes of the connection
    uint32_t request;
    const char *body; // for a failure, why
    size_t length;
} Frame;

typedef struct {
    void (*greet)(const Address *address, Buffer *out);
    Frame (*read_greeting)(const char *bytes, size_t length);
    Frame (*read)(const char *bytes, size_t length);
    void (*write)(Frame frame, Buffer *out); // a message, or the answer to a ping
} Framing;

extern const Framing framings[]; // by Scheme
