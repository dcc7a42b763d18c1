#include "server/stream/snapshots.h"

#include <inttypes.h>

enum { EVENTS_BYTES = 120 * 1024 };

static SnapshotContext context_of(const Stream *stream, const RoomStatus *status,
                                  const PlayerInfo *player) {
    return (SnapshotContext){
        .epoch = status->epoch,
        .geometry = room_known_geometry_version(stream->broadcast->room, player),
        .rate = status->rate,
        .stride = stream_pacer(stream)->stride,
        .paused = status->paused,
        .players = status->seated,
        .player = player->id,
        .seat = player->seat,
        .mover = player->mover,
        .speed = status->speed,
    };
}

// What a snapshot would say. It is gathered first, to see whether any of it is new.
typedef struct {
    Room *room;
    Channel *channel;
    const PlayerInfo *player;
    SnapshotContext context;
    Box box;
    TileRange range;
    uint32_t state_version;
    bool context_changed, state_changed;
} Contents;

// Returns whether there is any, apart from events.
static bool gather(Stream *stream, Contents *contents) {
    contents->room = stream->broadcast->room;
    RoomStatus status = room_status(contents->room);
    contents->channel = stream_channel(stream);
    contents->state_version = status.state_version + contents->player->state_version;
    contents->context = context_of(stream, &status, contents->player);
    contents->box = stream->box;
    contents->range = frame_range(&contents->channel->current, contents->box);
    contents->context_changed =
        memcmp(&contents->context, &stream->context, sizeof contents->context) != 0;
    contents->state_changed = stream->state_version != contents->state_version;
    return contents->context_changed || contents->state_changed ||
           stream->version != contents->channel->version ||
           stream->told_input != stream->frame_input || stream->arrival.tick ||
           (stream->predicts &&
            briefing_has_news(&stream->briefing, contents->room, contents->player)) ||
           !tile_range_equal(contents->range, stream->range);
}

// Leaves the events after `cursor` in the pool's `section`, as a JSON list. Returns whether there
// are any.
static bool list_events(Stream *stream, const Contents *contents, uint64_t cursor) {
    Buffer *list = &stream->broadcast->pool->section;
    list->count = 0;
    buffer_add_byte(list, '[');
    stream->event_cursor = room_write_events(contents->room, contents->player, cursor,
                                             stream->frame_events, EVENTS_BYTES, list);
    buffer_add_byte(list, ']');
    return list->count > 2;
}

static void mark_told(Stream *stream, const Contents *contents) {
    stream->n++;
    stream->version = contents->channel->version;
    stream->range = contents->range;
    stream->context = contents->context;
    stream->state_version = contents->state_version;
    stream->told_input = stream->frame_input;
    stream->arrival.tick = 0;
}

// A keyframe also says how many pages of scenery came before it, in case one was lost.
static void write_prediction(Stream *stream, const Contents *contents, bool keyframe, Buffer *out) {
    Buffer *section = &stream->broadcast->pool->section;
    section->count = 0;
    if (keyframe)
        buffer_add_varint(section, stream->briefing.pages);
    channel_write_drives(contents->channel, contents->range, stream->range, stream->version,
                         section);
    if (section->count)
        section_write(keyframe ? SECTION_ALL_DRIVES : SECTION_DRIVES, section->items,
                      section->count, out);
    briefing_write(&stream->briefing, contents->room, contents->player, keyframe, section, out);
}

bool snapshot_write_binary(Stream *stream, const PlayerInfo *player, bool even_if_stale,
                           Buffer *out) {
    Buffer *section = &stream->broadcast->pool->section;
    Contents contents = {.player = player};
    bool is_new = gather(stream, &contents),
         keyframe = !channel_can_continue(contents.channel, stream->version);
    // The client drops whatever follows a gap, so a keyframe starts from the events that it
    // confirmed.
    bool has_events = list_events(stream, &contents,
                                  keyframe ? contents.player->events_acked : stream->event_cursor);
    if (!is_new && !has_events && !even_if_stale)
        return false;
    // The clock is the client's own. It goes first, so that the outbox can share all the rest.
    uint32_t events_length = section->count;
    buffer_add_varint(section, contents.channel->tick);
    buffer_add_varint(section, stream->frame_input);
    section_write(SECTION_CLOCK, section->items + events_length, section->count - events_length,
                  out);
    if (has_events)
        section_write(SECTION_EVENTS, section->items, events_length, out);
    if (keyframe || contents.context_changed) {
        section->count = 0;
        context_write(&contents.context, section);
        section_write(SECTION_CONTEXT, section->items, section->count, out);
    }
    if (keyframe || contents.state_changed) {
        const Buffer *state = room_known_state_text(contents.room, player->id);
        section_write(SECTION_STATE, state->items, state->count, out);
    }
    channel_write_tiles(contents.channel, stream->coding, contents.range, stream->range,
                        stream->version, out);
    if (stream->takes_turns)
        channel_write_turns(contents.channel, contents.range, stream->range, stream->version, out);

    if (stream->arrival.tick) {
        section->count = 0;
        arrival_write(stream->arrival, contents.channel->tick, section);
        section_write(SECTION_EARLY, section->items, section->count, out);
    }
    if (stream->predicts)
        write_prediction(stream, &contents, keyframe, out);

    stream->forced_keyframes = keyframe && stream->version ? stream->forced_keyframes + 1 : 0;
    stream->broadcast->pool->counts->keyframes += keyframe;
    mark_told(stream, &contents);
    stream->keyframe_n = keyframe ? stream->n : stream->keyframe_n;
    return true;
}

static void write_json_head(const Stream *stream, const Contents *contents, Arrival arrival,
                            Buffer *out) {
    const SnapshotContext *context = &contents->context;
    buffer_printf(out,
                  "{\"type\":\"snapshot\",\"n\":%u,\"epoch\":%u,\"tick\":%" PRIu64 ",\"time\":",
                  stream->n, context->epoch, contents->channel->tick);
    json_write_number(out, (double)contents->channel->tick / context->rate);
    if (context->speed != NORMAL_SPEED)
        buffer_printf(out, ",\"speed\":%g", (double)context->speed / NORMAL_SPEED);
    if (stream->own)
        buffer_add_text(out, ",\"secrets\":true");
    buffer_printf(out, ",\"geometry\":%u,\"paused\":%s,\"players\":%u,\"you\":{\"player\":%u",
                  context->geometry, context->paused ? "true" : "false", context->players,
                  context->player);
    if (context->seat != NO_SEAT)
        buffer_printf(out, ",\"seat\":%u", context->seat);
    if (context->mover)
        buffer_printf(out, ",\"mover\":%u", context->mover);
    if (stream->has_input)
        buffer_printf(out, ",\"input\":%u", stream->frame_input);
    if (arrival.tick)
        buffer_printf(out, ",\"early\":%d", arrival.early);
    buffer_add_text(out, "},\"state\":");
    const Buffer *state = room_known_state_text(contents->room, contents->player->id);
    buffer_add(out, state->items, state->count);
}

bool snapshot_write_json(Stream *stream, const PlayerInfo *player, bool even_if_stale,
                         Buffer *out) {
    Contents contents = {.player = player};
    bool is_new = gather(stream, &contents);
    uint64_t told = stream->event_cursor;
    // Events are repeated until they are acked, but a repeat alone is no reason to send a snapshot.
    if (!is_new && !even_if_stale && !list_events(stream, &contents, told))
        return false;
    list_events(stream, &contents, contents.player->events_acked);
    Arrival arrival = stream->arrival;
    mark_told(stream, &contents);
    write_json_head(stream, &contents, arrival, out);
    channel_make_json(contents.channel, contents.box);
    buffer_add_text(out, contents.channel->json_is_partial ? ",\"partial\":true,\"movers\":["
                                                           : ",\"movers\":[");
    buffer_add(out, contents.channel->json.items, contents.channel->json.count);
    buffer_add_text(out, "],\"events\":");
    buffer_add(out, stream->broadcast->pool->section.items, stream->broadcast->pool->section.count);
    buffer_add_byte(out, '}');
    return true;
}
