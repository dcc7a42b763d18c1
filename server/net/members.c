// Connections that have a seat: joining, their inputs and acks, and leaving.
#include "server/net/state.h"

enum { JOINS_A_SECOND = 10, JOIN_BURST = 20 };

// How long a stream that was slowed down stays so. It doubles each time that it has to be.
#define MIN_CALM (2 * SECOND)
#define MAX_CALM (32 * SECOND)

void member_dismiss(Service *service, Connection *connection, const char *reason) {
    Venue *venue = connection->venue;
    Stream *stream = &connection->stream;
    if (reason) {
        service->out.count = 0;
        buffer_printf(&service->out, "{\"type\":\"closed\",\"reason\":\"%s\"}", reason);
        service_send(service, &stream->route, &service->out);
    }
    stream_leave_channel(service, connection);
    uint32_t position = 0;
    while (venue->members.items[position] != connection)
        position++;
    list_remove(&venue->members, position);
    list_free(&stream->window.unacked);
    list_free(&stream->inputs);
    *stream = (Stream){0};
    connection->venue = NULL;
    connection->player = 0;
}

void members_see_off(Service *service, Venue *venue) {
    Room *room = venue->room;
    list_each (departure, &room->departures) {
        const char *reason = leave_reason_names[departure->reason];
        Connection *connection = connection_find(service, departure->player.connection);
        service_log(service, LOG_INFO, "%s: \"%s\" is gone (%s)", room->name, departure->name,
                    reason);
        if (!connection || connection->venue != venue || connection_player(connection))
            continue;
        if (departure->reason == LEAVE_EVICTED)
            stream_send_last_events(service, connection, &departure->player, departure->last_event);
        member_dismiss(service, connection, departure->reason == LEAVE_LEFT ? NULL : reason);
    }
    room->departures.count = 0;
}

// A view follows a mover by id, which a reset changes, so a name is looked up afresh each time.
static bool check_view(Request *request, const View *view) {
    const Ref *follow = &view->follow;
    return !ref_is_given(follow) || strcmp(follow->name, "me") == 0 ||
           instance_find(request->venue->room->instance, follow, request->error);
}

static bool may_join(Request *request) {
    Connection *connection = request->connection;
    if (token_bucket_left(&connection->joins, request->actor.now, JOINS_A_SECOND, JOIN_BURST) < 1)
        return fail(request->error, ERROR_BUSY, "a connection is limited to %d joins a second",
                    JOINS_A_SECOND);
    connection->joins.debt++;
    const Player *own = connection_player(connection);
    if (own && own != room_find_resumed(request->venue->room, request->command->resume))
        return fail(request->error, ERROR_BAD_REQUEST,
                    "this connection has a seat already; leave it first");
    // A wrong secret stands in for no password, so it must learn nothing of the room.
    const char *secret = request->command->resume;
    return (*secret && !room_find_resumed(request->venue->room, secret)) ||
           check_view(request, &request->command->view);
}

static void attach(Request *request, Player *player) {
    const Command *command = request->command;
    Connection *connection = request->connection,
               *earlier = connection_find(request->service, player->connection);
    Venue *venue = request->venue;
    if (earlier && connection_player(earlier) == player)
        member_dismiss(request->service, earlier, earlier == connection ? NULL : "replaced");
    // Inputs on the new connection know nothing of the forces that the old one held.
    room_let_go(venue->room, player);
    player->connection = connection->id;
    connection->venue = venue;
    connection->player = player->id;
    list_push(&venue->members, connection);
    double rate =
        is_set(command->rate) ? command->rate : venue->room->instance->scene->def.snapshot_rate;
    connection->stream = (Stream){
        .route = request->reply_to->route,
        .coding = command->format == FORMAT_JSON ? CODING_JSON
                  : command->forecast            ? CODING_FORECAST
                                                 : CODING_PLAIN,
        .view = command->view,
        .box = command->view.box,
        .wanted_rate = rate,
        .wanted_channel = streams_nearest_channel(venue, rate),
        .channel = NO_CHANNEL,
        .calm_needed = MIN_CALM / 2,
    };
    stream_switch_channel(request->service, connection, connection->stream.wanted_channel);
}

// A client that is refused reads no snapshot, so what the rules told it goes in the refusal.
static bool turn_away(Request *request, Listener listener, uint64_t events_before) {
    const Events *events = &request->venue->room->events;
    Buffer text = {0};
    listener.kinds = 1U << EVENT_MESSAGE;
    events_write(events, listener, events_before, events->last, 1, &text);
    json_t *told = json_loads(buffer_text(&text), 0, NULL);
    const char *why = json_text_at(told, "data");
    error_set(request->error, ERROR_FORBIDDEN, "the room's rules turned you away%s%s",
              *why ? ": " : "", why);
    json_decref(told);
    list_free(&text);
    request->connection->stream.is_held = true;
    return false;
}

bool request_join(Request *request) {
    Room *room = request->venue->room;
    ResumeSecret secret;
    service_make_secret(request->service, secret);
    Player *player = may_join(request) ? room_join(room, &request->actor, request->command, secret,
                                                   request->error)
                                       : NULL;
    if (!player)
        return false;
    attach(request, player);
    Listener listener = player->listener;
    uint64_t events_before = room->events.last;
    room_settle(room, request->actor.now);
    if (!(player = connection_player(request->connection)))
        return turn_away(request, listener, events_before);
    request->reply_to->starts_stream = request->connection->stream.is_held = true;
    json_t *results = request->results;
    json_set_text(results, "room", room->name);
    json_set_whole(results, "player", player->id);
    json_set_text(results, "resume", player->secret);
    json_set_whole(results, "instance", request->service->instance);
    if (player->seat != NO_SEAT)
        json_set_whole(results, "seat", player->seat);
    if (room_own_mover(room, player))
        json_set_whole(results, "mover", player->mover);
    json_set_number(results, "rate",
                    (double)room_rate(room) /
                        request->venue->channels[request->connection->stream.channel].stride);
    service_log(request->service, LOG_INFO, "%s: \"%s\" %s as player %u", room->name,
                player->presence->name, *request->command->resume ? "is back" : "joined",
                player->id);
    return true;
}

bool request_view(Request *request) {
    Connection *connection = request->connection;
    if (connection->venue != request->venue)
        return fail(request->error, ERROR_FORBIDDEN, "view needs a seat: join the room first");
    if (!check_view(request, &request->command->view))
        return false;
    connection->stream.view = request->command->view;
    connection->stream.box = request->command->view.box;
    // JSON is cut to the box itself rather than to tiles, so any change is news.
    if (connection->stream.coding == CODING_JSON)
        connection->stream.version = 0;
    return true;
}

// A thin link gets fewer snapshots, rather than older ones.
static void adapt_rate(Service *service, Connection *connection, bool congested, Micros now) {
    Stream *stream = &connection->stream;
    const Venue *venue = connection->venue;
    uint32_t channel = stream->channel;
    if (congested) {
        while (channel + 1 < venue->channel_count &&
               venue->channels[channel].stride < 2 * venue->channels[stream->channel].stride)
            channel++;
        stream->calm_needed = now - stream->changed_rate > 2 * MAX_CALM
                                  ? MIN_CALM
                                  : sooner(2 * stream->calm_needed, MAX_CALM);
        stream->changed_rate = now;
        service->counters.slowdowns++;
    } else if (channel > stream->wanted_channel &&
               now - stream->changed_rate > stream->calm_needed && !stream->window.late_since) {
        channel--;
        // If this step holds, the next need not wait as long.
        stream->changed_rate = now - stream->calm_needed + MIN_CALM;
    }
    if (channel != stream->channel)
        stream_switch_channel(service, connection, channel);
}

void member_acked(Service *service, Connection *connection, uint32_t n, uint32_t parts,
                  bool wants_keyframe) {
    Player *player = connection_player(connection);
    Stream *stream = &connection->stream;
    if (!player || serial_after(n, stream->n))
        return;
    player->has_acked = true;
    Micros now = service_now(service),
           interval = SECOND * connection->venue->channels[stream->channel].stride /
                      room_rate(connection->venue->room);
    bool was_open = window_is_open(&stream->window, now, stream->route.transport->window_bytes);
    AckResult result = window_acked(&stream->window, n, parts, now, interval);
    if (!wants_keyframe && result.event_cursor > player->events_acked)
        player->events_acked = result.event_cursor;
    // A keyframe that is still on its way will do.
    if (stream->window.may_probe || (wants_keyframe && !serial_after(stream->keyframe_n, n)))
        stream_start_afresh(service, stream);
    // One that keeps missing frames would be sent nothing but keyframes.
    bool overrun = stream->forced_keyframes >= 3;
    stream->forced_keyframes = overrun ? 0 : stream->forced_keyframes;
    adapt_rate(service, connection, result.congested || overrun, now);
    if (!was_open)
        stream_queue(service, connection);
}

static void apply_hold(Service *service, Connection *connection, const Actor *actor, HeldInput hold,
                       bool lets_go) {
    static const Op ops[HOLD_KIND_COUNT] = {OP_PUSH, OP_PULL, OP_BLOW};
    Command command = command_defaults(ops[hold.kind]);
    command.mover.id = hold.mover;
    if (!lets_go)
        command.force = command.to = hold.value;
    Error error;
    if (!room_execute(connection->venue->room, actor, &command, NULL, &error) && !lets_go)
        service->counters.refusals[error.code]++;
}

void member_take_input(Service *service, Connection *connection, const void *body, size_t length) {
    Stream *stream = &connection->stream;
    const Player *player = connection_player(connection);
    Reader reader = reader_of(body, length);
    Input input;
    if (!player || !input_read(&reader, &input)) {
        service->counters.inputs_ignored++;
        return;
    }
    service->counters.inputs++;
    member_acked(service, connection, input.ack, input.ack_parts, input.wants_keyframe);
    // The same serial again is only a heartbeat, unless what it holds was lost meanwhile.
    bool is_new = !stream->has_input || serial_after(input.serial, stream->input_serial);
    if (!is_new && !(input.serial == stream->input_serial && player->presence->lapsed))
        return;
    player->presence->lapsed = false;
    Actor actor = {.presence = player->presence};
    list_each (old, &stream->inputs)
        if (!input_holds(&input, old))
            apply_hold(service, connection, &actor, *old, true);
    stream->inputs.count = 0;
    for (uint32_t i = 0; i < input.count; i++) {
        apply_hold(service, connection, &actor, input.holds[i], false);
        list_push(&stream->inputs, input.holds[i]);
    }
    stream->input_serial = input.serial;
    stream->has_input = true;
}
