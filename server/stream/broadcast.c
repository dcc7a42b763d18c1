#include "server/stream/broadcast.h"

// A stride near `ideal` that divides the rate, so that every second has the same frames. If there
// is none, `ideal` itself.
static uint32_t even_stride(uint32_t rate, uint32_t ideal) {
    for (uint32_t off = 0; off <= ideal / 4; off++) {
        if (rate % (ideal - off) == 0)
            return ideal - off;
        if (rate % (ideal + off) == 0)
            return ideal + off;
    }
    return ideal;
}

static void lay_out_channels(Broadcast *broadcast) {
    static const double rates[] = {120, 60, 30, 20, 15, 10, 5, 2, 1};
    uint32_t rate = room_status(broadcast->room).rate, last = 0;
    broadcast->channel_count = 0;
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        uint32_t stride = even_stride(rate, (uint32_t)greater(round(rate / rates[i]), 1));
        if (stride > last)
            broadcast->channels[broadcast->channel_count++].stride = last = stride;
    }
}

static uint32_t nearest_channel(const Broadcast *broadcast, double rate) {
    uint32_t best = 0;
    double tick_rate = room_status(broadcast->room).rate;
    for (uint32_t i = 1; i < broadcast->channel_count; i++)
        if (fabs(tick_rate / broadcast->channels[i].stride - rate) <
            fabs(tick_rate / broadcast->channels[best].stride - rate))
            best = i;
    return best;
}

Broadcast *broadcast_create(Room *room, StreamPool *pool) {
    Broadcast *broadcast = memory_zeroed(1, sizeof *broadcast);
    broadcast->room = room;
    broadcast->pool = pool;
    lay_out_channels(broadcast);
    return broadcast;
}

void broadcast_destroy(Broadcast *broadcast) {
    assert(!broadcast->streams.count);
    list_free(&broadcast->streams);
    list_free(&broadcast->known);
    free(broadcast);
}

// `change` is 1 or -1.
static void count_takers(Channel *channel, const Stream *stream, int change) {
    channel->takers[stream->coding] += (uint32_t)change;
    channel->turn_takers += (uint32_t)(change * stream->takes_turns);
    channel->drive_takers += (uint32_t)(change * stream->predicts);
}

static void leave_channel(Stream *stream) {
    Channel *channel = stream_pacer(stream);
    count_takers(stream_channel(stream), stream, -1);
    if (--channel->members == 0) {
        channel_free(channel);
        *channel = (Channel){.stride = channel->stride};
    }
    stream->channel = NO_CHANNEL;
}

static void enter_channel(Stream *stream, uint32_t index) {
    stream->channel = index;
    Channel *channel = stream_pacer(stream);
    channel->members++;
    count_takers(stream_channel(stream), stream, 1);
    stream->frame_serial = channel->serial;
    stream->version = 0;
}

void broadcast_separate(Stream *stream, const PlayerInfo *player) {
    if (stream->own || !room_hides_movers_from(stream->broadcast->room, player))
        return;
    count_takers(stream_pacer(stream), stream, -1);
    stream->own = memory_zeroed(1, sizeof *stream->own);
    count_takers(stream->own, stream, 1);
    stream->version = 0;
}

static void enter_wanted_channel(Stream *stream) {
    stream->wanted_channel = nearest_channel(stream->broadcast, stream->wanted_rate);
    enter_channel(stream, stream->wanted_channel);
}

void broadcast_add(Broadcast *broadcast, Stream *stream) {
    stream->broadcast = broadcast;
    list_push(&broadcast->streams, stream);
    enter_wanted_channel(stream);
}

void broadcast_remove(Broadcast *broadcast, Stream *stream) {
    stream_drop_payload(stream);
    leave_channel(stream);
    if (stream->own)
        channel_free(stream->own);
    free(stream->own);
    list_remove_value(&broadcast->streams, stream);
}

// A snapshot that is half sent goes on. Otherwise a thin link might never get a whole one.
void broadcast_switch_channel(Stream *stream, uint32_t index) {
    leave_channel(stream);
    enter_channel(stream, index);
}

void broadcast_begin_epoch(Broadcast *broadcast) {
    list_each (stream, &broadcast->streams) {
        stream_drop_payload(*stream);
        leave_channel(*stream);
    }
    lay_out_channels(broadcast);
    list_each (stream, &broadcast->streams)
        enter_wanted_channel(*stream);
}

// A bit for each channel whose last frame a busy daemon has not yet offered to all its streams.
static uint32_t channels_behind(const Broadcast *broadcast) {
    uint32_t behind = 0;
    if (broadcast->pool->queue.count)
        list_each (stream, &broadcast->streams)
            behind |= (uint32_t)(*stream)->is_owed_frame << (*stream)->channel;
    return behind;
}

// A view whose mover has gone, or is hidden, stays where it was.
static void place_view(Stream *stream) {
    Room *room = stream->broadcast->room;
    const SceneInstance *instance = room_instance(room);
    const Ref *follow = &stream->view.follow;
    if (stream->view_is_new) {
        stream->box = stream->view.box;
        // JSON is cut to the box itself rather than to tiles, so any change of it is news.
        stream->version = stream->coding == CODING_JSON ? 0 : stream->version;
    }
    stream->view_is_new = false;
    if (!ref_is_given(follow) || !room_has_player(room, stream->player))
        return;
    const Mover *mover =
        strcmp(follow->name, "me") == 0
            ? instance_mover(instance, room_player_info(room, stream->player).mover)
            : room_find_known_mover(room, &(Actor){ACTOR_PLAYER, .player = stream->player}, follow,
                                    NULL);
    BodyDef body = {.at = vec_scale(world_def(instance->world)->size, 0.5)};
    if (mover)
        world_get_mover(instance->world, mover->id, &body);
    if (mover || !is_set(stream->box.low.x))
        stream->box = box_around(body.at, stream->view.radius);
}

void broadcast_capture(Broadcast *broadcast, uint32_t channel) {
    TileSet viewed = {0};
    bool views_all = false, is_shared = false;
    list_each (each, &broadcast->streams) {
        Stream *stream = *each;
        if (stream->channel != channel || stream->own)
            continue;
        is_shared = true;
        place_view(stream);
        if (!views_all)
            tile_set_add(&viewed, broadcast->room, stream->box);
        views_all |= !is_set(stream->box.low.x);
    }
    if (is_shared)
        channel_capture(&broadcast->channels[channel], broadcast->room, &viewed, NULL);
    else
        broadcast->channels[channel].serial++;
}

size_t broadcast_memory(const Broadcast *broadcast) {
    size_t bytes = sizeof *broadcast;
    for (uint32_t i = 0; i < broadcast->channel_count; i++)
        bytes += channel_memory(&broadcast->channels[i]);
    list_each (stream, &broadcast->streams)
        bytes += (*stream)->own ? sizeof(Channel) + channel_memory((*stream)->own) : 0;
    return bytes;
}

static void take_applied_inputs(Stream *stream) {
    while (stream->inputs.count && (!stream->inputs.items[0].tick ||
                                    stream->inputs.items[0].tick < stream_channel(stream)->tick)) {
        stream->frame_input = stream->inputs.items[0].serial;
        list_remove(&stream->inputs, 0);
    }
}

Micros broadcast_capture_own(Stream *stream, const PlayerInfo *player) {
    enum { MOVERS_PER_MICROSECOND = 8, LINKS_PER_MICROSECOND = 8 };

    Broadcast *broadcast = stream->broadcast;
    TileSet viewed = {0};
    place_view(stream);
    tile_set_add(&viewed, broadcast->room, stream->box);
    room_list_known_movers(broadcast->room, player->id, &broadcast->known);
    channel_capture(stream->own, broadcast->room, &viewed, &broadcast->known);
    take_applied_inputs(stream);
    stream->frame_events = player->last_event;
    return broadcast->known.count / MOVERS_PER_MICROSECOND +
           world_geometry(room_instance(broadcast->room)->world).links / LINKS_PER_MICROSECOND;
}

// Admins see all, and so keep sharing frames.
static void separate_streams(Broadcast *broadcast) {
    if (!room_instance(broadcast->room)->hides_movers)
        return;
    list_each (stream, &broadcast->streams) {
        if ((*stream)->own)
            continue;
        PlayerInfo player = room_player_info(broadcast->room, (*stream)->player);
        broadcast_separate(*stream, &player);
    }
}

// A channel that is behind gets no new frame. The streams that then missed one would each need a
// keyframe, which would put the daemon further behind.
void broadcast_make_frames(Broadcast *broadcast, int64_t pulse) {
    separate_streams(broadcast);
    uint32_t made = 0, behind = channels_behind(broadcast);
    for (uint32_t i = 0; i < broadcast->channel_count; i++) {
        Channel *channel = &broadcast->channels[i];
        int64_t beat = pulse / channel->stride;
        if (channel->members && !(behind >> i & 1) && (beat != channel->beat || !channel->serial)) {
            channel->beat = beat;
            broadcast_capture(broadcast, i);
            made |= 1U << i;
        }
    }
    if (!made)
        return;
    list_each (each, &broadcast->streams) {
        Stream *stream = *each;
        if (made >> stream->channel & 1) {
            stream->is_owed_frame = true;
            if (!stream->own) {
                take_applied_inputs(stream);
                stream->frame_events = room_last_event(broadcast->room, stream->player);
            }
            stream_queue(stream);
        }
    }
}
