// The clients that the daemon has heard from, and each one's share of its time.
#pragma once

#include "proto/schema/command.h"
#include "server/runner/share.h"
#include "server/service/reply_cache.h"
#include "server/stream/transport.h"

typedef struct HostedRoom HostedRoom;

typedef struct {
    Route route;
    Buffer body;
} WaitingMessage;

typedef struct {
    Buffer body;
    uint32_t buttons;
} WaitingInput;

typedef struct {
    uint32_t id;
    bool proved_token, proved_password;
    bool is_known_open; // its transport will say when it closes
    bool is_queued;     // in the backlog
    Micros heard;
    TokenBucket work;

    // The room that it has joined, as far as that has told. NULL if there is none.
    HostedRoom *room;
    uint32_t player;
    uint32_t buttons;  // of the last input that went there
    Micros told_heard; // when it sent the last message that the room knows of

    // Its letters that a room has yet to read. The commands are all for one room.
    uint32_t commands_away, inputs_away;
    HostedRoom *destination; // NULL while its one command is with the database
    bool has_closed;         // it is kept until its last commands have gone to their rooms
    bool is_barred;          // the last of them may change which room the next is for

    LIST(WaitingMessage) waiting;
    LIST(WaitingInput) waiting_inputs; // those that press or release, and the newest
    size_t waiting_bytes;

    // No input needs these, so they lie apart from the rest.
    ReplyCache *replies;
    TokenBucket joins, guesses;
    User user;     // of its latest seat
    Name left_for; // the room that it was in, if that has moved to another daemon
} Connection;

static inline bool has_backlog(const Connection *connection) {
    return connection->waiting.count || connection->waiting_inputs.count;
}

typedef struct {
    uint32_t id;
    Connection *connection;
} ConnectionEntry;

typedef LIST(ConnectionEntry) Connections; // by id

// NULL if there is none.
Connection *connections_find(const Connections *connections, uint32_t id);

// At the limit it forgets the longest silent that have no seat. NULL if there are none of those.
Connection *connections_find_or_add(Connections *connections, uint32_t id, Micros now);

void connections_remove(Connections *connections, Connection *connection);
void connections_free(Connections *connections);

// Forgets those without a seat that have been silent for too long.
void connections_expire(Connections *connections, Micros now);

uint32_t connections_heard_lately(const Connections *connections, Micros now);

void connection_charge(Connection *connection, Micros cost);
bool connection_is_overdrawn(Connection *connection, Micros now);
