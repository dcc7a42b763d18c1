// Snapshots. A Broadcast makes a room's frames, at each rate that someone wants. A Stream sends
// them to one player, as fast as its acks allow.
#pragma once

#include "server/room/players.h"
#include "server/stream/outbox.h"

typedef struct Broadcast Broadcast;
typedef struct Stream Stream;

typedef struct {
    uint64_t snapshots, keyframes, slowdowns;
} StreamCounts;

// What all the streams of a room share. Zero it, and set `outbox` and `counts`.
typedef struct {
    IndexList
        queue; // the connections whose streams are due a turn, for the caller to give them one
    size_t payload_bytes; // of all the snapshots that are partly sent
    Outbox *outbox;
    StreamCounts *counts;
    Buffer payload, section, message; // scratch
} StreamPool;

void stream_pool_free(StreamPool *pool);

Broadcast *broadcast_create(Room *room, StreamPool *pool);
// Its streams must be closed first.
void broadcast_destroy(Broadcast *broadcast);

size_t broadcast_memory(const Broadcast *broadcast);

// Makes the frames that are due at this pulse of the room's clock, and queues their streams.
void broadcast_make_frames(Broadcast *broadcast, int64_t pulse);

// Starts every stream afresh, at the rates that the room's new rate allows.
void broadcast_begin_epoch(Broadcast *broadcast);

// Takes its format, rate and view from the join.
Stream *stream_open(Broadcast *broadcast, uint32_t player, const Route *route, const Command *join);

// Tells the client why, unless `reason` is NULL, and with it the members of `more`, which may be.
void stream_close(Stream *stream, const char *reason, json_t *more);

// A new stream sends nothing until this is called, once its join has been answered.
void stream_release(Stream *stream);

// A room's streams are too many to stay in the cache, so those that are soon needed are fetched:
// first each stream, and a little later what it points to.
void stream_prefetch(const Stream *stream);
void stream_prefetch_lists(const Stream *stream);

void stream_set_view(Stream *stream, const View *view);

// A binary input takes effect at this tick, and the frames from then on tell its serial.
void stream_note_input(Stream *stream, uint32_t serial, uint64_t tick);

// An input that names this tick has come, and the next snapshot tells how early.
void stream_note_arrival(Stream *stream, uint64_t tick);

// What a predicting client asks for.
void stream_take_requests(Stream *stream, const Input *input);

// Snapshots a second.
double stream_rate(const Stream *stream);

void stream_take_ack(Stream *stream, uint32_t n, uint32_t parts, bool wants_keyframe, Micros now);

// Sends what is due, if the stream is queued. JSON and frames of a player's own are work for this
// client alone. So they wait unless it `may_spend`, and their cost is returned.
Micros stream_take_turn(Stream *stream, bool may_spend, Micros now);

// Before a farewell: sends at once any events that the player has not been sent.
void stream_send_last_events(Stream *stream, const PlayerInfo *player, Micros now);
