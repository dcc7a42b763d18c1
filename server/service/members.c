#include "server/service/members.h"

#include "server/service/secrets.h"

enum { JOINS_A_SECOND = 10, JOIN_BURST = 20 };

void member_dismiss(Connection *connection, const char *reason) {
    stream_close(connection->member.stream, reason);
    list_free(&connection->member.inputs);
    connection->member = (Membership){0};
}

// NULL if the seat's connection has gone, or has moved on.
static Connection *connection_of(const Service *service, const HostedRoom *hosted,
                                 const Seat *seat) {
    Connection *connection = connections_find(&service->connections, seat->connection);
    return connection && connection->member.room == hosted && connection->member.player == seat->id
               ? connection
               : NULL;
}

void member_see_off(Service *service, HostedRoom *hosted, const Departure *departure) {
    const char *reason = leave_reason_names[departure->reason];
    log_line(&service->log, LOG_INFO, "%s: \"%s\" is gone (%s)", room_name(hosted->room),
             departure->player.name, reason);
    // A player that came back from the data folder has no seat here until it resumes.
    const Seat *seat = list_find_id(&hosted->seats, departure->player.id);
    if (!seat)
        return;
    Connection *connection = connection_of(service, hosted, seat);
    if (connection && departure->reason == LEAVE_EVICTED)
        stream_send_last_events(connection->member.stream, &departure->player,
                                departure->last_event, service_now(service));
    if (connection)
        member_dismiss(connection, departure->reason == LEAVE_LEFT ? NULL : reason);
    reply_cache_release(seat->replies);
    size_t position = (size_t)(seat - hosted->seats.items);
    list_remove(&hosted->seats, position);
}

void members_dismiss_all(Service *service, HostedRoom *hosted) {
    list_each (seat, &hosted->seats) {
        Connection *connection = connection_of(service, hosted, seat);
        if (connection) {
            PlayerInfo player = room_player_info(hosted->room, seat->id);
            stream_send_last_events(connection->member.stream, &player,
                                    room_last_event(hosted->room), service_now(service));
            member_dismiss(connection, "closed");
        }
        reply_cache_release(seat->replies);
    }
    list_free(&hosted->seats);
}

// The mover is only checked here. A reset gives it another id, so each snapshot looks it up afresh.
static bool check_view(const Request *request) {
    const Ref *follow = &request->command->view.follow;
    if (!ref_is_given(follow) || strcmp(follow->name, "me") == 0)
        return true;
    return instance_find(room_instance(request->hosted->room), follow, request->error);
}

static bool may_join(const Request *request) {
    Connection *connection = request->connection;
    const Membership *member = &connection->member;
    const char *secret = request->command->resume;
    if (!token_bucket_take(&connection->joins, request->actor.now, JOINS_A_SECOND, JOIN_BURST))
        return fail(request->error, ERROR_BUSY, "a connection is limited to %d joins a second",
                    JOINS_A_SECOND);
    uint32_t resumed = room_find_resumed(request->hosted->room, secret);
    if (member->room && (member->room != request->hosted || member->player != resumed))
        return fail(request->error, ERROR_BAD_REQUEST,
                    "this connection has a seat already; leave it first");
    // A join with a secret has given no password. If the secret is wrong, the room refuses it, and
    // it must not learn first from the view's error which movers there are.
    if (*secret && !resumed)
        return true;
    return check_view(request);
}

static Seat *find_or_add_seat(HostedRoom *hosted, uint32_t player) {
    uint32_t position = list_seek_id(&hosted->seats, player);
    if (!list_find_id(&hosted->seats, player))
        list_insert(&hosted->seats, position,
                    (Seat){.id = player, .replies = reply_cache_create()});
    return &hosted->seats.items[position];
}

static void attach(const Request *request, uint32_t player) {
    HostedRoom *hosted = request->hosted;
    Seat *seat = find_or_add_seat(hosted, player);
    Connection *connection = request->connection,
               *earlier = connection_of(request->service, hosted, seat);
    if (earlier)
        member_dismiss(earlier, earlier == connection ? NULL : "replaced");
    // The new connection's inputs would never end the forces that the old one held.
    room_let_go(hosted->room, player);
    seat->connection = connection->id;
    connection->member = (Membership){
        .room = hosted,
        .player = player,
        .stream =
            stream_open(hosted->broadcast, player, &request->reply_to->route, request->command),
    };
}

// For a player that on_join has evicted. A client that is refused reads no snapshot, so what the
// rules told it goes in the refusal.
static bool turn_away(const Request *request, Listener listener, uint64_t events_before) {
    const Events *events = room_events(request->hosted->room);
    Buffer text = {0};
    listener.kinds = 1U << EVENT_MESSAGE;
    events_write(events, listener, events_before, events->last, 1, &text);
    json_t *told = json_loads(buffer_text(&text), 0, NULL);
    const char *why = json_text_at(told, "data");
    error_set(request->error, ERROR_FORBIDDEN, "the room's rules turned you away%s%s",
              *why ? ": " : "", why);
    json_decref(told);
    list_free(&text);
    return false;
}

static void describe_seat(const Request *request, const PlayerInfo *player) {
    json_t *results = request->results;
    json_set_text(results, "room", room_name(request->hosted->room));
    json_set_text(results, "resume", player->secret);
    json_set_whole(results, "instance", request->service->run_id);
    if (player->seat != NO_SEAT)
        json_set_whole(results, "seat", player->seat);
    if (player->mover)
        json_set_whole(results, "mover", player->mover);
    json_set_number(results, "rate", stream_rate(request->connection->member.stream));
}

bool request_join(Request *request) {
    Room *room = request->hosted->room;
    ResumeSecret secret;
    make_secret(&request->service->host, secret);
    Actor actor = request->actor;
    actor.new_secret = secret;
    if (!may_join(request) ||
        !room_execute(room, &actor, request->command, request->results, request->error))
        return false;
    uint32_t id = (uint32_t)json_number_at(request->results, "player");
    attach(request, id);

    // on_join may give the player another mover, or evict it.
    PlayerInfo player = room_player_info(room, id);
    uint64_t events_before = room_last_event(room);
    room_run_rules(room, actor.now);
    if (!room_has_player(room, id))
        return turn_away(request, player.listener, events_before);
    player = room_player_info(room, id);
    describe_seat(request, &player);
    request->reply_to->starts_stream = true;
    log_line(&request->service->log, LOG_INFO, "%s: \"%s\" %s as player %u", room_name(room),
             player.name, *request->command->resume ? "is back" : "joined", id);
    return true;
}

bool request_view(Request *request) {
    const Membership *member = &request->connection->member;
    if (member->room != request->hosted)
        return fail(request->error, ERROR_FORBIDDEN, "view needs a seat: join the room first");
    if (!check_view(request))
        return false;
    stream_set_view(member->stream, &request->command->view);
    return true;
}
