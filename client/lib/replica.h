// A client's copy of the world, rebuilt from the parts of the binary stream. It does no I/O.
#pragma once

#include "proto/schema/json.h"
#include "proto/wire/messages.h"
#include "proto/wire/tile_forecast.h"
#include "proto/wire/turns.h"

typedef struct {
    uint32_t id; // the tile's number
    StreamMovers movers;
    Hints hints;
    Turns turns;
} HeldTile;

// Zero it to start.
typedef struct {
    bool skips_movers; // follow the stream, but spare the work of decoding tiles

    // What to ack.
    uint32_t n, parts;
    bool in_step; // false from a gap until the next keyframe

    // The latest whole snapshot.
    uint64_t tick;
    uint32_t span, input;
    SnapshotContext context;
    Buffer state;
    json_t *events; // its list, or NULL; some may have come before
    LIST(HeldTile) tiles;
    Reader whole; // its payload, which lasts no longer than the message

    Buffer payload;
    bool is_assembling;
    StreamMovers scratch;
    Turns turns_scratch;
    Forecaster forecaster;
} Replica;

typedef enum { REPLICA_PART, REPLICA_SNAPSHOT, REPLICA_GAP, REPLICA_MALFORMED } ReplicaResult;

ReplicaResult replica_take(Replica *replica, const void *message, size_t length);

// For a stream that starts again from n = 1.
void replica_restart(Replica *replica);
void replica_free(Replica *replica);

// Replaces `movers` with all of them, in the order of their ids.
void replica_list_movers(const Replica *replica, StreamMovers *movers);
void replica_list_turns(const Replica *replica, Turns *turns);

// NULL if it is not held. It lasts until the next message.
const StreamMover *replica_find(const Replica *replica, uint32_t id);
const Turn *replica_find_turn(const Replica *replica, uint32_t id);
