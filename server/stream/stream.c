// When one client is sent a snapshot, and at what rate.
#include "server/stream/stream.h"

#include "server/stream/broadcast.h"
#include "server/stream/snapshots.h"

// A room in which nothing changes still sends twice a second. This is a little under half a second,
// so that it is always over when the frame comes.
#define KEEP_ALIVE (490 * MILLISECOND)

// The snapshots that are partly sent may take this much in a room. Further clients wait their turn.
#define MAX_PAYLOAD_BYTES ((size_t)128 << 20)
#define ABANDON_PAYLOAD_AFTER (3 * SECOND)

// How long a stream that was slowed down stays so. It doubles each time that it is slowed again.
#define MIN_CALM (2 * SECOND)
#define MAX_CALM (32 * SECOND)

// A farewell cannot wait for acks, so the snapshots before it must fit the transport's buffers.
enum { MAX_LAST_SNAPSHOTS = 2, MAX_MOVERS_IN_LAST_SNAPSHOT = 1000 };

enum { JSON_BYTES_PER_MICROSECOND = 200 };

void stream_pool_free(StreamPool *pool) {
    assert(!pool->payload_bytes);
    list_free(&pool->queue);
    list_free(&pool->payload);
    list_free(&pool->section);
    list_free(&pool->message);
}

Stream *stream_open(Broadcast *broadcast, uint32_t player, const Route *route,
                    const Command *join) {
    const SceneDef *scene = &room_instance(broadcast->room)->scene->def;
    Stream *stream = memory_zeroed(1, sizeof *stream);
    *stream = (Stream){
        .player = player,
        .route = *route,
        .takes_turns = join->shapes && join->format != FORMAT_JSON,
        .coding = join->format == FORMAT_JSON ? CODING_JSON
                  : join->forecast            ? CODING_FORECAST
                                              : CODING_PLAIN,
        .view = join->view,
        .box = join->view.box,
        .wanted_rate = is_set(join->rate) ? join->rate : scene->snapshot_rate,
        .calm_needed = MIN_CALM / 2,
        .is_held = true,
    };
    broadcast_add(broadcast, stream);
    return stream;
}

void stream_close(Stream *stream, const char *reason, json_t *more) {
    StreamPool *pool = stream->broadcast->pool;
    if (reason) {
        json_t *farewell = json_pack("{ssss}", "type", "closed", "reason", reason);
        json_object_update(farewell, more);
        pool->message.count = 0;
        json_write(&pool->message, farewell);
        json_decref(farewell);
        outbox_add(pool->outbox, &stream->route, &(Buffer){0}, pool->message.items,
                   pool->message.count);
    }
    broadcast_remove(stream->broadcast, stream);
    list_free(&stream->window.unacked);
    list_free(&stream->inputs);
    list_free(&stream->briefing.wanted);
    free(stream);
}

void stream_prefetch(const Stream *stream) {
    memory_prefetch(stream, sizeof *stream);
}

void stream_prefetch_lists(const Stream *stream) {
    __builtin_prefetch(stream->window.unacked.items);
    __builtin_prefetch(stream->inputs.items);
}

void stream_release(Stream *stream) {
    stream->is_held = false;
}

void stream_set_view(Stream *stream, const View *view) {
    stream->view = *view;
    stream->view_is_new = true;
}

// Of the inputs for one tick only the last is kept, which bounds the list.
void stream_note_input(Stream *stream, uint32_t serial, uint64_t tick) {
    uint64_t now = room_status(stream->broadcast->room).tick;
    NotedInput noted = {serial, tick > now ? tick : 0};
    stream->has_input = true;
    while (stream->inputs.count &&
           stream->inputs.items[stream->inputs.count - 1].tick >= noted.tick)
        stream->inputs.count--;
    list_push(&stream->inputs, noted);
}

void stream_note_arrival(Stream *stream, uint64_t tick) {
    double early = (double)tick - (double)room_status(stream->broadcast->room).tick;
    if (fabs(early) < 1e6 && (!stream->arrival.tick || early <= stream->arrival.early))
        stream->arrival = (Arrival){tick, (int32_t)early};
}

double stream_rate(const Stream *stream) {
    return (double)room_status(stream->broadcast->room).rate / stream_pacer(stream)->stride;
}

static void start_afresh(Stream *stream) {
    stream_drop_payload(stream);
    stream->version = 0;
}

void stream_take_requests(Stream *stream, const Input *input) {
    if (!input->predicts || stream->coding == CODING_JSON)
        return;
    if (!stream->predicts) {
        stream->predicts = true;
        stream_channel(stream)->drive_takers++;
        stream->version = 0;
    }
    briefing_take_requests(&stream->briefing, input);
}

static bool is_open(const Stream *stream, Micros now) {
    return window_is_open(&stream->window, now, stream->route.transport->window_bytes);
}

// A thin link gets fewer snapshots, rather than older ones. Congestion halves the rate, and a calm
// period raises it by one channel.
static void adapt_rate(Stream *stream, bool congested, Micros now) {
    Broadcast *broadcast = stream->broadcast;
    uint32_t channel = stream->channel;
    if (congested) {
        while (channel + 1 < broadcast->channel_count &&
               broadcast->channels[channel].stride < 2 * stream_pacer(stream)->stride)
            channel++;
        stream->calm_needed = now - stream->changed_rate > 2 * MAX_CALM
                                  ? MIN_CALM
                                  : sooner(2 * stream->calm_needed, MAX_CALM);
        stream->changed_rate = now;
        broadcast->pool->counts->slowdowns++;
    } else if (channel > stream->wanted_channel &&
               now - stream->changed_rate > stream->calm_needed && !stream->window.late_since) {
        channel--;
        // If this step holds, the next need wait only MIN_CALM.
        stream->changed_rate = now - stream->calm_needed + MIN_CALM;
    }
    if (channel != stream->channel)
        broadcast_switch_channel(stream, channel);
}

void stream_take_ack(Stream *stream, uint32_t n, uint32_t parts, bool wants_keyframe, Micros now) {
    if (serial_after(n, stream->n))
        return;
    Room *room = stream->broadcast->room;
    Micros interval = SECOND * stream_pacer(stream)->stride / room_status(room).rate;
    bool was_open = is_open(stream, now);
    AckResult result = window_acked(&stream->window, n, parts, now, interval);
    // A client that wants a keyframe has dropped what it acks, and the events with it.
    room_take_ack(room, stream->player, wants_keyframe ? 0 : result.event_cursor);
    // A keyframe that is still on its way will do.
    if (stream->window.may_probe || (wants_keyframe && !serial_after(stream->keyframe_n, n)))
        start_afresh(stream);
    // A stream that keeps missing frames would be sent nothing but keyframes, so it is slowed too.
    bool overrun = stream->forced_keyframes >= 3;
    if (overrun)
        stream->forced_keyframes = 0;
    adapt_rate(stream, result.congested || overrun, now);
    if (!was_open)
        stream_queue(stream);
}

// The next of a snapshot's parts. One in JSON has a single part, with no header.
static void send_part(Stream *stream, const Buffer *header, const char *body, uint32_t length,
                      uint32_t parts, Micros now) {
    outbox_add(stream->broadcast->pool->outbox, &stream->route, header, body, length);
    stream->parts_sent++;
    window_sent(&stream->window, (Sent){stream->n, stream->parts_sent, header->count + length,
                                        stream->parts_sent == parts, now, stream->event_cursor});
    stream->last_sent = now;
    if (stream->parts_sent == parts)
        room_note_events_sent(stream->broadcast->room, stream->player, stream->event_cursor);
}

// Returns whether the last part went.
static bool send_parts(Stream *stream, const Buffer *payload, Micros now) {
    Buffer *header = &stream->broadcast->pool->message;
    uint32_t parts = (payload->count + PART_BYTES - 1) / PART_BYTES;
    while (stream->parts_sent < parts && is_open(stream, now)) {
        uint32_t offset = stream->parts_sent * PART_BYTES, left = payload->count - offset;
        header->count = 0;
        part_header_write((PartHeader){stream->n, stream->parts_sent, parts}, header);
        send_part(stream, header, payload->items + offset, left < PART_BYTES ? left : PART_BYTES,
                  parts, now);
    }
    return stream->parts_sent == parts;
}

// Returns about how long it took to write any JSON.
static Micros send_snapshot(Stream *stream, const PlayerInfo *player, Micros now) {
    StreamPool *pool = stream->broadcast->pool;
    Buffer *payload = &pool->payload;
    payload->count = 0;
    bool is_json = stream->coding == CODING_JSON,
         is_overdue = now - stream->last_sent >= KEEP_ALIVE;
    if (!(is_json ? snapshot_write_json : snapshot_write_binary)(stream, player, is_overdue,
                                                                 payload))
        return 0;
    pool->counts->snapshots++;
    stream->parts_sent = 0;
    if (is_json) {
        send_part(stream, &(Buffer){0}, payload->items, payload->count, 1, now);
        return payload->count / JSON_BYTES_PER_MICROSECOND;
    }
    if (!send_parts(stream, payload, now)) {
        buffer_add(&stream->payload, payload->items, payload->count);
        pool->payload_bytes += payload->count;
    }
    return 0;
}

Micros stream_take_turn(Stream *stream, bool may_spend, Micros now) {
    if (!stream->is_queued)
        return 0;
    stream->is_queued = stream->is_owed_frame = false;
    if (stream->payload.count && now - stream->last_sent > ABANDON_PAYLOAD_AFTER &&
        !is_open(stream, now))
        start_afresh(stream);
    if (stream->payload.count && !send_parts(stream, &stream->payload, now))
        return 0;
    stream_drop_payload(stream);
    const Channel *channel = stream_pacer(stream);
    bool is_json = stream->coding == CODING_JSON,
         must_wait = (!may_spend && (is_json || stream->own)) ||
                     (!is_json && !stream->version &&
                      stream->broadcast->pool->payload_bytes > MAX_PAYLOAD_BYTES);
    if (stream->frame_serial == channel->serial || !is_open(stream, now) || must_wait ||
        stream->is_held)
        return 0;
    stream->frame_serial = channel->serial;
    PlayerInfo player = room_player_info(stream->broadcast->room, stream->player);
    Micros cost = stream->own ? broadcast_capture_own(stream, &player) : 0;
    return cost + send_snapshot(stream, &player, now);
}

static bool has_events_to_send(const Stream *stream, const PlayerInfo *player) {
    Buffer *text = &stream->broadcast->pool->section;
    uint64_t sent = stream->event_cursor > player->events_acked && !stream->payload.count
                        ? stream->event_cursor
                        : player->events_acked;
    text->count = 0;
    room_write_events(stream->broadcast->room, player, sent, player->last_event, 1, text);
    return text->count;
}

void stream_send_last_events(Stream *stream, const PlayerInfo *player, Micros now) {
    broadcast_separate(stream, player);
    Channel *channel = stream_channel(stream);
    for (int i = 0;
         i < MAX_LAST_SNAPSHOTS && !stream->is_held && has_events_to_send(stream, player); i++) {
        if (stream->payload.count)
            start_afresh(stream);
        if (stream->own)
            broadcast_capture_own(stream, player);
        else if (!channel->version ||
                 (stream->coding == CODING_JSON && !channel->current.fine.count))
            broadcast_capture(stream->broadcast, stream->channel);
        if (channel->current.movers.count > MAX_MOVERS_IN_LAST_SNAPSHOT)
            stream->box = (Box){{0, 0}, {0, 0}};
        stream->frame_events = player->last_event;
        list_free(&stream->window.unacked);
        stream->window = (Window){0};
        send_snapshot(stream, player, now);
    }
}
