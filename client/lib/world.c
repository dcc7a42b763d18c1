// The public API's view of the world and of the connection.
#include "client/lib/client.h"
#include "client/lib/looks.h"

static JostleMover blend_mover(const StreamMover *from, const StreamMover *to, double share) {
    JostleMover mover = *look_read(from->look);
    Vec at = vec_lerp(stream_position(from), stream_position(to), share),
        velocity = vec_lerp(stream_velocity(from), stream_velocity(to), share);
    mover.id = from->id;
    mover.x = at.x;
    mover.y = at.y;
    mover.vx = velocity.x;
    mover.vy = velocity.y;
    mover.radius = from->radius + (to->radius - from->radius) * share;
    mover.teleports = from->teleports;
    return mover;
}

// A mover appears, vanishes and teleports when the later snapshot's time comes.
static const JostleWorld *show(Jostle *client, Blend blend) {
    const StreamMovers *later_movers = &blend.to->movers;
    uint32_t next = 0;
    client->movers.count = 0;
    list_each (from, &blend.from->movers) {
        while (next < later_movers->count && later_movers->items[next].id < from->id)
            next++;
        const StreamMover *to = next < later_movers->count ? &later_movers->items[next] : from;
        list_push(&client->movers,
                  blend_mover(from,
                              to->id == from->id && to->teleports == from->teleports ? to : from,
                              blend.share));
    }
    Replica *replica = &client->session.replica;
    const SnapshotContext *context = &replica->context;
    double speed = (double)context->speed / NORMAL_SPEED;
    client->world = (JostleWorld){
        .n = replica->n,
        .epoch = context->epoch,
        .geometry = context->geometry,
        .tick = (uint64_t)lesser(round(blend.time * speed * context->rate), 0x1p63),
        .time = blend.time * speed,
        .paused = context->paused,
        .players = context->players,
        .seat = (int32_t)context->seat,
        .mover = context->mover,
        .state = buffer_text(&replica->state),
        .count = client->movers.count,
        .speed = speed,
    };
    return &client->world;
}

const JostleWorld *jostle_world(Jostle *client) {
    return client->playback.frames.count
               ? show(client, playback_at(&client->playback, client_now()))
               : NULL;
}

const JostleWorld *jostle_latest(Jostle *client) {
    if (!client->playback.frames.count)
        return NULL;
    const PlaybackFrame *newest = &client->playback.frames.items[client->playback.frames.count - 1];
    return show(client, (Blend){newest, newest, 0, newest->time});
}

const JostleMover *jostle_mover(const Jostle *client, size_t index) {
    return index < client->movers.count ? &client->movers.items[index] : NULL;
}

const JostleMover *jostle_find(const Jostle *client, uint32_t id) {
    return list_find_id(&client->movers, id);
}

const JostleStatus *jostle_status(Jostle *client) {
    static const JostleState states[] = {[SESSION_IDLE] = JOSTLE_IDLE,
                                         [SESSION_JOINING] = JOSTLE_JOINING,
                                         [SESSION_JOINED] = JOSTLE_JOINED,
                                         [SESSION_ENDED] = JOSTLE_ENDED};
    const Session *session = &client->session;
    bool connected = pipe_is_connected(&client->pipe);
    bool is_cut_off = session->state == SESSION_JOINING
                          ? session->joins > 0
                          : session->state == SESSION_JOINED && !connected;
    client->status = (JostleStatus){
        .state = is_cut_off ? JOSTLE_RECONNECTING : states[session->state],
        .message = session->ending,
        .connected = connected,
        .room = session->room,
        .resume = session->resume,
        .player = session->player,
        .joins = session->joins,
        .round_trip = to_seconds(session->round_trip),
        .delay = client->playback.offset - client->playback.earliest,
        .bytes_received = session->bytes_received,
    };
    return &client->status;
}
