// The daemon's one raw REP socket on TCP. No other file on this side knows nanomsg.
#pragma once

#include "base/address.h"
#include "server/service/service.h"

typedef struct {
    int socket;
    uint16_t number;
    Transport transport;
} NanomsgPort;

// The port must stay where it is until it is closed.
bool nanomsg_port_open(NanomsgPort *port, const Address *address, Error *error);
void nanomsg_port_close(NanomsgPort *port);

// Readable while messages wait. Poll it, but never read it.
int nanomsg_port_descriptor(const NanomsgPort *port);

typedef struct {
    Route route;
    void *body;
    size_t length;
} Received;

// Returns false if no message was ready. Otherwise release it afterwards.
bool nanomsg_port_receive(NanomsgPort *port, Received *received);
void nanomsg_port_release(Received *received);
