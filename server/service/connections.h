// The clients that the daemon has heard from, and each one's share of its time.
#pragma once

#include "base/token_bucket.h"
#include "server/service/reply_cache.h"
#include "server/stream/stream.h"

typedef struct HostedRoom HostedRoom;

typedef struct {
    Route route;
    Buffer body;
} WaitingMessage;

typedef struct {
    Buffer body;
    uint32_t buttons;
} WaitingInput;

// What a connection has while it is joined to a room. It is all zeros otherwise.
typedef struct {
    HostedRoom *room;
    uint32_t player;
    Stream *stream;
    bool has_input;
    uint32_t input_serial;  // of the last binary input that was applied
    uint64_t input_tick;    // for which it was meant
    LIST(HeldInput) inputs; // what that input held
    uint32_t buttons;
} Membership;

typedef struct {
    uint32_t id;
    Micros heard;
    bool proved_token, proved_password;
    bool is_known_open; // its transport will say when it closes
    bool is_backlogged;
    ReplyCache *replies;
    TokenBucket work, joins;
    LIST(WaitingMessage) waiting; // commands held back while it is over its share
    size_t waiting_bytes;
    LIST(WaitingInput) waiting_inputs; // those that press or release, and the newest
    Membership member;
} Connection;

typedef struct {
    uint32_t id;
    Connection *connection;
} ConnectionEntry;

typedef LIST(ConnectionEntry) Connections; // by id

// NULL if there is none.
Connection *connections_find(const Connections *connections, uint32_t id);

// At the limit it forgets the longest silent that have no seat. NULL if there are none of those.
Connection *connections_find_or_add(Connections *connections, uint32_t id, Micros now);

// A connection must have left its room before either of these frees it.
void connections_remove(Connections *connections, Connection *connection);
void connections_free(Connections *connections);

// Forgets those without a seat that have been silent for too long.
void connections_expire(Connections *connections, Micros now);

uint32_t connections_heard_lately(const Connections *connections, Micros now);

void connection_charge(Connection *connection, Micros cost);
bool connection_is_overdrawn(Connection *connection, Micros now);
