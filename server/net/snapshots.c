// What one client's next snapshot says, in either format.
#include <inttypes.h>

#include "server/net/state.h"

enum { EVENTS_BYTES = 120 * 1024, JSON_BYTES_PER_MICROSECOND = 200 };

static SnapshotContext context_of(const Connection *connection, const Player *player) {
    Room *room = connection->venue->room;
    return (SnapshotContext){
        .epoch = room->epoch,
        .geometry = room_geometry_version(room),
        .rate = room_rate(room),
        .stride = connection->venue->channels[connection->stream.channel].stride,
        .paused = room->paused,
        .players = room->seated,
        .player = player->id,
        .seat = player->seat,
        .mover = room_own_mover(room, player),
        .speed = room->speed,
    };
}

// A view whose mover has gone stays where it was.
static Box view_box(Connection *connection, const SnapshotContext *context) {
    Stream *stream = &connection->stream;
    SceneInstance *instance = connection->venue->room->instance;
    const Ref *follow = &stream->view.follow;
    if (!ref_is_given(follow))
        return stream->box;
    const Mover *mover = strcmp(follow->name, "me") == 0 ? instance_mover(instance, context->mover)
                                                         : instance_find(instance, follow, NULL);
    BodyDef body = {.at = vec_scale(world_def(instance->world)->size, 0.5)};
    if (mover)
        world_get_mover(instance->world, mover->id, &body);
    if (mover || !is_set(stream->box.low.x))
        stream->box = box_around(body.at, stream->view.radius);
    return stream->box;
}

// The news, gathered before it is known whether there is any.
typedef struct {
    const Room *room;
    Channel *channel;
    const Player *player;
    SnapshotContext context;
    Box box;
    TileRange range;
    bool context_changed, state_changed;
} News;

// Returns whether there is any, apart from events.
static bool gather(Connection *connection, News *news) {
    const Stream *stream = &connection->stream;
    news->room = connection->venue->room;
    news->channel = &connection->venue->channels[stream->channel];
    news->context = context_of(connection, news->player);
    news->box = view_box(connection, &news->context);
    news->range = frame_range(&news->channel->current, news->box);
    news->context_changed = memcmp(&news->context, &stream->context, sizeof news->context) != 0;
    news->state_changed = stream->state_version != news->room->state_version;
    return news->context_changed || news->state_changed ||
           stream->version != news->channel->version || stream->told_input != stream->frame_input ||
           memcmp(&news->range, &stream->range, sizeof news->range) != 0;
}

// Leaves the events after `cursor` in `service->section`, as a JSON list. Returns whether there are
// any.
static bool list_events(Service *service, Stream *stream, const News *news, uint64_t cursor) {
    Buffer *list = &service->section;
    list->count = 0;
    buffer_add_byte(list, '[');
    stream->event_cursor = events_write(&news->room->events, news->player->listener, cursor,
                                        stream->frame_events, EVENTS_BYTES, list);
    buffer_add_byte(list, ']');
    return list->count > 2;
}

static void mark_told(Stream *stream, const News *news) {
    stream->n++;
    stream->version = news->channel->version;
    stream->range = news->range;
    stream->context = news->context;
    stream->state_version = news->room->state_version;
    stream->told_input = stream->frame_input;
}

bool snapshot_write_binary(Service *service, Connection *connection, const Player *player,
                           bool even_if_stale, Buffer *out) {
    Stream *stream = &connection->stream;
    Buffer *section = &service->section;
    News news = {.player = player};
    bool has_news = gather(connection, &news),
         keyframe = !channel_can_continue(news.channel, stream->version);
    // The client drops whatever follows a gap, so a keyframe starts from the events that it
    // confirmed.
    bool has_events = list_events(service, stream, &news,
                                  keyframe ? news.player->events_acked : stream->event_cursor);
    if (!has_news && !has_events && !even_if_stale)
        return false;
    if (has_events)
        section_write(SECTION_EVENTS, section->items, section->count, out);
    section->count = 0;
    buffer_add_varint(section, news.channel->tick);
    buffer_add_varint(section, stream->frame_input);
    section_write(SECTION_CLOCK, section->items, section->count, out);
    if (keyframe || news.context_changed) {
        section->count = 0;
        context_write(&news.context, section);
        section_write(SECTION_CONTEXT, section->items, section->count, out);
    }
    if (keyframe || news.state_changed)
        section_write(SECTION_STATE, news.room->state_text.items, news.room->state_text.count, out);
    channel_write_tiles(news.channel, stream->coding, news.range, stream->range, stream->version,
                        out);

    stream->forced_keyframes = keyframe && stream->version ? stream->forced_keyframes + 1 : 0;
    service->counters.keyframes += keyframe;
    mark_told(stream, &news);
    stream->keyframe_n = keyframe ? stream->n : stream->keyframe_n;
    return true;
}

static void write_json_head(const Stream *stream, const News *news, Buffer *out) {
    const SnapshotContext *context = &news->context;
    buffer_printf(out,
                  "{\"type\":\"snapshot\",\"n\":%u,\"epoch\":%u,\"tick\":%" PRIu64 ",\"time\":",
                  stream->n, context->epoch, news->channel->tick);
    json_write_number(out, (double)news->channel->tick / context->rate);
    if (context->speed != NORMAL_SPEED)
        buffer_printf(out, ",\"speed\":%g", (double)context->speed / NORMAL_SPEED);
    buffer_printf(out, ",\"geometry\":%u,\"paused\":%s,\"players\":%u,\"you\":{\"player\":%u",
                  context->geometry, context->paused ? "true" : "false", context->players,
                  context->player);
    if (context->seat != NO_SEAT)
        buffer_printf(out, ",\"seat\":%u", context->seat);
    if (context->mover)
        buffer_printf(out, ",\"mover\":%u", context->mover);
    if (stream->has_input)
        buffer_printf(out, ",\"input\":%u", stream->frame_input);
    buffer_add_text(out, "},\"state\":");
    buffer_add(out, news->room->state_text.items, news->room->state_text.count);
}

bool snapshot_write_json(Service *service, Connection *connection, const Player *player,
                         bool even_if_stale, Buffer *out) {
    Stream *stream = &connection->stream;
    News news = {.player = player};
    bool has_news = gather(connection, &news);
    uint64_t told = stream->event_cursor;
    // Events repeat until they are acked, but a repeat alone is no news.
    if (!has_news && !even_if_stale && !list_events(service, stream, &news, told))
        return false;
    list_events(service, stream, &news, news.player->events_acked);
    mark_told(stream, &news);
    write_json_head(stream, &news, out);
    channel_make_json(news.channel, news.box);
    buffer_add_text(out, news.channel->json_is_partial ? ",\"partial\":true,\"movers\":["
                                                       : ",\"movers\":[");
    buffer_add(out, news.channel->json.items, news.channel->json.count);
    buffer_add_text(out, "],\"events\":");
    buffer_add(out, service->section.items, service->section.count);
    buffer_add_byte(out, '}');
    connection_charge(connection, out->count / JSON_BYTES_PER_MICROSECOND);
    return true;
}
