// The public API's view of the world and of the connection.
#include "physics/world.h"
#include "client/lib/client.h"
#include "client/lib/looks.h"
#include "client/lib/parts.h"
#include "client/lib/prediction.h"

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

// An angle comes modulo a turn, so the whole turns between two snapshots are told from its speed.
static void blend_turn(JostleMover *mover, const Turn *from, const Turn *to, double share,
                       double seconds) {
    double expected = (turn_omega(from) + turn_omega(to)) / 2 * seconds,
           change = from == to ? 0
                               : expected + remainder(turn_angle(to) - turn_angle(from) - expected,
                                                      2 * PI);
    mover->angle = remainder(turn_angle(from) + change * share, 2 * PI);
    mover->omega = turn_omega(from) + (turn_omega(to) - turn_omega(from)) * share;
}

static void add_turn(JostleMover *mover, Blend blend, bool goes_on, double speed) {
    const Turn still = {0}, *from = list_find_id(&blend.from->turns, mover->id),
               *to = goes_on ? list_find_id(&blend.to->turns, mover->id) : from;
    if (from || to)
        blend_turn(mover, from ? from : &still, to ? to : &still, blend.share,
                   (blend.to->time - greater(blend.from->time, blend.to->changed)) * speed);
    if (from && from->shape) {
        mover->shape = shape_text_read(from->shape);
        mover->shape_scale = mover->radius / from->shape_radius;
    }
}

// A mover appears, vanishes and teleports when the later snapshot's time comes.
static const JostleWorld *show(Jostle *client, Blend blend) {
    const StreamMovers *later_movers = &blend.to->movers;
    uint32_t next = 0;
    Replica *replica = &client->session.replica;
    const SnapshotContext *context = &replica->context;
    double speed = (double)context->speed / NORMAL_SPEED;
    client->movers.count = 0;
    list_each (from, &blend.from->movers) {
        while (next < later_movers->count && later_movers->items[next].id < from->id)
            next++;
        const StreamMover *to = next < later_movers->count ? &later_movers->items[next] : from;
        bool goes_on = to->id == from->id && to->teleports == from->teleports;
        JostleMover mover = blend_mover(from, goes_on ? to : from, blend.share);
        add_turn(&mover, blend, goes_on, speed);
        list_push(&client->movers, mover);
    }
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
        .ahead = blend.time * speed * context->rate,
    };
    return &client->world;
}

static void blend_towards(JostleMover *mover, const PredictedMover *to) {
    mover->x += (to->x - mover->x) * to->share;
    mover->y += (to->y - mover->y) * to->share;
    mover->vx += (to->vx - mover->vx) * to->share;
    mover->vy += (to->vy - mover->vy) * to->share;
    mover->angle =
        remainder(mover->angle + remainder(to->angle - mover->angle, 2 * PI) * to->share, 2 * PI);
    mover->omega += (to->omega - mover->omega) * to->share;
    mover->teleports = (uint32_t)to->teleports;
    mover->predicted = to->is_predicted != 0;
}

static void overlay(Jostle *client, const Prediction *prediction) {
    static_assert(sizeof client->world.cooldowns == sizeof prediction->cooldowns, "one an action");
    memcpy(client->world.cooldowns, prediction->cooldowns, sizeof prediction->cooldowns);
    client->world.ahead = prediction->tick > 0 ? prediction->tick : client->world.ahead;
    list_each (predicted, &prediction->movers) {
        JostleMover *mover = list_find_id(&client->movers, (uint32_t)predicted->id);
        if (mover)
            blend_towards(mover, predicted);
    }
    list_each (contact, &prediction->contacts) {
        uint32_t id = (uint32_t)contact->other;
        list_push(&client->contacts,
                  (JostleContact){contact->kind == OBJECT_MOVER ? id : 0,
                                  contact->kind == OBJECT_WALL ? id : 0, contact->x, contact->y,
                                  contact->normal_x, contact->normal_y, contact->impulse});
    }
}

const JostleWorld *jostle_world(Jostle *client) {
    if (!client->playback.frames.count)
        return NULL;
    Micros now = client_now();
    const JostleWorld *world = show(client, playback_at(&client->playback, now));
    const Prediction *prediction = session_predict(&client->session, world->ahead, now);
    client->contacts.count = 0;
    if (prediction)
        overlay(client, prediction);
    return world;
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

const JostleContact *jostle_contact(const Jostle *client, size_t index) {
    return index < client->contacts.count ? &client->contacts.items[index] : NULL;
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
        .user = session->user,
        .identity = session->guest_identity ? json_string_value(session->guest_identity) : "",
        .code = session->code,
    };
    return &client->status;
}
