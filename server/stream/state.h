// The data of a Broadcast and of a Stream. Only this folder's files include it.
#pragma once

#include "server/stream/briefing.h"
#include "server/stream/frames.h"
#include "server/stream/stream.h"
#include "server/stream/window.h"

enum { MAX_CHANNELS = 10, NO_CHANNEL = MAX_CHANNELS };

struct Broadcast {
    Room *room;
    StreamPool *pool;
    Channel channels[MAX_CHANNELS]; // fastest first
    uint32_t channel_count;
    LIST(Stream *) streams;
    KnownMovers known; // scratch
};

typedef struct {
    uint32_t serial;
    uint64_t tick; // a frame of this tick or an earlier one lacks it; 0 if none does
} NotedInput;

struct Stream {
    Broadcast *broadcast;
    Route route;
    uint32_t player;
    Coding coding;
    bool takes_turns, predicts;
    View view;
    Box box;          // where the view was when its last frame was made
    bool view_is_new; // since then
    double wanted_rate;
    uint32_t wanted_channel, channel;
    // Once the room hides movers from the player, that channel only sets its pace, and its frames
    // are made here. NULL until then.
    Channel *own;
    Micros changed_rate, calm_needed; // for speeding up again after congestion

    Window window;
    Micros last_sent;
    uint64_t frame_serial; // of the last frame that it has had its turn at
    uint32_t n;
    bool is_queued, is_owed_frame, is_held;

    // What the client has been sent.
    uint64_t version; // of the channel; 0 if it needs a keyframe
    TileRange range;
    SnapshotContext context;
    uint32_t state_version, told_input, keyframe_n, forced_keyframes;
    uint64_t event_cursor;

    // As they stood when the frame was made.
    uint32_t frame_input;
    uint64_t frame_events;

    Buffer payload; // a snapshot of which parts remain to be sent
    uint32_t parts_sent;

    bool has_input;
    LIST(NotedInput) inputs; // those since `frame_input`, oldest first
    Arrival arrival;         // the least early since the last snapshot
    Briefing briefing;
};

static inline Channel *stream_pacer(const Stream *stream) {
    assert(stream->channel < stream->broadcast->channel_count);
    return &stream->broadcast->channels[stream->channel];
}

// The one that has its frames.
static inline Channel *stream_channel(const Stream *stream) {
    return stream->own ? stream->own : stream_pacer(stream);
}

static inline void stream_drop_payload(Stream *stream) {
    stream->broadcast->pool->payload_bytes -= stream->payload.count;
    list_free(&stream->payload);
}

static inline void stream_queue(Stream *stream) {
    if (!stream->is_queued)
        list_push(&stream->broadcast->pool->queue, stream->route.connection);
    stream->is_queued = true;
}
