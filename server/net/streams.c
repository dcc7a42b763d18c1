// When each joined connection is sent a snapshot.
#include "server/net/state.h"

// A room in which nothing changes still sends this often. A little under, so as not to miss a
// frame.
#define KEEP_ALIVE (490 * MILLISECOND)

// The snapshots that are partly sent may take this much in all. Further clients wait their turn.
#define MAX_PAYLOAD_BYTES ((size_t)128 << 20)
#define ABANDON_PAYLOAD_AFTER (3 * SECOND)

// Sending to everyone at once would keep new clients and the next tick waiting.
enum { SENDS_A_TURN = 64 };

// A farewell cannot wait for acks, so the snapshots before it must fit the transport's buffers.
enum { MAX_LAST_SNAPSHOTS = 2, MAX_MOVERS_IN_LAST_SNAPSHOT = 1000 };

void streams_lay_out_channels(Venue *venue) {
    static const double rates[] = {120, 60, 30, 20, 15, 10, 5, 2, 1};
    uint32_t rate = room_rate(venue->room);
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        // The nearest divisor, if there is one near.
        uint32_t ideal = (uint32_t)greater(round(rate / rates[i]), 1), stride = ideal;
        for (uint32_t off = ideal / 4; off > 0 && rate % ideal; off--)
            stride = rate % (ideal - off) == 0   ? ideal - off
                     : rate % (ideal + off) == 0 ? ideal + off
                                                 : stride;
        if (!venue->channel_count || stride > venue->channels[venue->channel_count - 1].stride)
            venue->channels[venue->channel_count++].stride = stride;
    }
}

uint32_t streams_nearest_channel(const Venue *venue, double rate) {
    uint32_t best = 0;
    double tick_rate = room_rate(venue->room);
    for (uint32_t i = 1; i < venue->channel_count; i++)
        if (fabs(tick_rate / venue->channels[i].stride - rate) <
            fabs(tick_rate / venue->channels[best].stride - rate))
            best = i;
    return best;
}

static void drop_payload(Service *service, Stream *stream) {
    service->payload_bytes -= stream->payload.count;
    list_free(&stream->payload);
}

void stream_start_afresh(Service *service, Stream *stream) {
    drop_payload(service, stream);
    stream->version = 0;
}

void stream_leave_channel(Service *service, Connection *connection) {
    Stream *stream = &connection->stream;
    Channel *channel = &connection->venue->channels[stream->channel];
    drop_payload(service, stream);
    channel->takers[stream->coding]--;
    if (--channel->members == 0) {
        channel_free(channel);
        *channel = (Channel){.stride = channel->stride};
    }
}

void stream_switch_channel(Service *service, Connection *connection, uint32_t index) {
    Stream *stream = &connection->stream;
    // A snapshot that is half sent goes on, or a thin link might never get a whole one.
    Buffer payload = stream->payload;
    stream->payload = (Buffer){0};
    if (stream->channel != NO_CHANNEL)
        stream_leave_channel(service, connection);
    stream->payload = payload;
    Channel *channel = &connection->venue->channels[index];
    channel->members++;
    channel->takers[stream->coding]++;
    stream->channel = index;
    stream->frame_serial = channel->serial;
    stream->version = 0;
}

void streams_begin_epoch(Service *service, Venue *venue) {
    Room *room = venue->room;
    room->epoch++;
    // Clients now count events afresh, and would take one that came again for a new one.
    list_each (player, &room->players)
        player->events_acked = room->events.last;
    list_each (member, &venue->members) {
        stream_leave_channel(service, *member);
        (*member)->stream.channel = NO_CHANNEL;
    }
    if (venue->pace.rate != room_rate(room))
        venue->pace = pace_start(room_rate(room), service_now(service));
    venue->channel_count = 0;
    streams_lay_out_channels(venue);
    list_each (member, &venue->members) {
        Stream *stream = &(*member)->stream;
        stream->wanted_channel = streams_nearest_channel(venue, stream->wanted_rate);
        stream_switch_channel(service, *member, stream->wanted_channel);
    }
}

void stream_queue(Service *service, Connection *connection) {
    if (!connection->stream.is_queued)
        list_push(&service->send_queue, connection->id);
    connection->stream.is_queued = true;
}

// A bit for each channel whose last frame a busy daemon has not yet offered to everyone.
static uint32_t channels_behind(const Service *service, const Venue *venue) {
    uint32_t behind = 0;
    for (uint32_t i = 0; service->send_queue.count && i < venue->members.count; i++) {
        const Stream *stream = &venue->members.items[i]->stream;
        behind |= (uint32_t)stream->is_owed_frame << stream->channel;
    }
    return behind;
}

// A new frame waits for those. Were they to miss one, each would need a keyframe, at more cost
// still.
void streams_make_frames(Service *service, Venue *venue) {
    uint32_t made = 0, behind = channels_behind(service, venue);
    for (uint32_t i = 0; i < venue->channel_count; i++) {
        Channel *channel = &venue->channels[i];
        int64_t beat = venue->pace.pulse / channel->stride;
        if (channel->members && !(behind >> i & 1) && (beat != channel->beat || !channel->serial)) {
            channel->beat = beat;
            channel_capture(channel, venue->room);
            made |= 1U << i;
        }
    }
    for (uint32_t i = 0; made && i < venue->members.count; i++) {
        Stream *stream = &venue->members.items[i]->stream;
        if (made >> stream->channel & 1) {
            stream->is_owed_frame = true;
            stream->frame_input = stream->input_serial;
            stream->frame_events = venue->room->events.last;
            stream_queue(service, venue->members.items[i]);
        }
    }
}

static void send_counted(Service *service, Stream *stream, const Buffer *message,
                         uint32_t parts_so_far, bool completes, Micros now) {
    service_send(service, &stream->route, message);
    window_sent(&stream->window, (Sent){stream->n, parts_so_far, message->count, completes, now,
                                        stream->event_cursor});
    stream->last_sent = now;
}

static bool is_open(const Stream *stream, Micros now) {
    return window_is_open(&stream->window, now, stream->route.transport->window_bytes);
}

// Returns whether the last part went.
static bool send_parts(Service *service, Stream *stream, const Buffer *payload, Micros now) {
    uint32_t parts = (payload->count + PART_BYTES - 1) / PART_BYTES;
    while (stream->parts_sent < parts && is_open(stream, now)) {
        uint32_t offset = stream->parts_sent * PART_BYTES, left = payload->count - offset;
        service->out.count = 0;
        part_header_write((PartHeader){stream->n, stream->parts_sent++, parts}, &service->out);
        buffer_add(&service->out, payload->items + offset, left < PART_BYTES ? left : PART_BYTES);
        send_counted(service, stream, &service->out, stream->parts_sent,
                     stream->parts_sent == parts, now);
    }
    return stream->parts_sent == parts;
}

static void send_snapshot(Service *service, Connection *connection, const Player *player,
                          Micros now) {
    Stream *stream = &connection->stream;
    Buffer *payload = &service->scratch;
    payload->count = 0;
    bool is_json = stream->coding == CODING_JSON,
         is_overdue = now - stream->last_sent >= KEEP_ALIVE;
    if (!(is_json ? snapshot_write_json : snapshot_write_binary)(service, connection, player,
                                                                 is_overdue, payload))
        return;
    service->counters.snapshots++;
    stream->parts_sent = 0;
    if (is_json) {
        send_counted(service, stream, payload, 1, true, now);
    } else if (!send_parts(service, stream, payload, now)) {
        buffer_add(&stream->payload, payload->items, payload->count);
        service->payload_bytes += payload->count;
    }
}

static void pump(Service *service, Connection *connection, Micros now) {
    Stream *stream = &connection->stream;
    if (stream->payload.count && now - stream->last_sent > ABANDON_PAYLOAD_AFTER &&
        !is_open(stream, now))
        stream_start_afresh(service, stream);
    if (stream->payload.count && !send_parts(service, stream, &stream->payload, now))
        return;
    drop_payload(service, stream);
    const Channel *channel = &connection->venue->channels[stream->channel];
    bool must_wait = stream->coding == CODING_JSON
                         ? connection_is_overdrawn(connection, now)
                         : !stream->version && service->payload_bytes > MAX_PAYLOAD_BYTES;
    if (stream->frame_serial == channel->serial || !is_open(stream, now) || must_wait ||
        stream->is_held)
        return;
    stream->frame_serial = channel->serial;
    send_snapshot(service, connection, connection_player(connection), now);
}

static bool has_events_to_send(Service *service, const Connection *connection, const Player *player,
                               uint64_t until) {
    const Stream *stream = &connection->stream;
    uint64_t sent = stream->event_cursor > player->events_acked && !stream->payload.count
                        ? stream->event_cursor
                        : player->events_acked;
    service->section.count = 0;
    events_write(&connection->venue->room->events, player->listener, sent, until, 1,
                 &service->section);
    return service->section.count;
}

void stream_send_last_events(Service *service, Connection *connection, const Player *player,
                             uint64_t until) {
    Stream *stream = &connection->stream;
    Room *room = connection->venue->room;
    Channel *channel = &connection->venue->channels[stream->channel];
    for (int i = 0; i < MAX_LAST_SNAPSHOTS && !stream->is_held &&
                    has_events_to_send(service, connection, player, until);
         i++) {
        if (stream->payload.count)
            stream_start_afresh(service, stream);
        if (!channel->serial || (stream->coding == CODING_JSON && !channel->current.fine.count))
            channel_capture(channel, room);
        if (channel->current.movers.count > MAX_MOVERS_IN_LAST_SNAPSHOT) {
            stream->view = (View)VIEW_EVERYTHING;
            stream->box = (Box){{0, 0}, {0, 0}};
        }
        stream->frame_events = until;
        list_free(&stream->window.unacked);
        stream->window = (Window){0};
        send_snapshot(service, connection, player, service_now(service));
    }
}

// Returns whether the queue is empty.
bool streams_send_queued(Service *service) {
    IndexList *queue = &service->send_queue;
    Micros start = service_now(service), now = start;
    uint32_t done = 0;
    for (; done < queue->count && done < SENDS_A_TURN && now - start < SLICE; done++) {
        Connection *connection = connection_find(service, queue->items[done]);
        if (connection && connection->stream.is_queued) {
            connection->stream.is_queued = connection->stream.is_owed_frame = false;
            pump(service, connection, now);
        }
        now = service_now(service);
    }
    queue->count -= done;
    if (queue->count)
        memmove(queue->items, queue->items + done, queue->count * sizeof *queue->items);
    return !queue->count;
}
