#include "server/runner/members.h"

#include "server/runner/notices.h"

void member_dismiss(Runner *runner, Member *member, const char *reason) {
    stream_close(member->stream, reason);
    list_free(&member->inputs);
    notify(runner, (Notice){NOTICE_DISMISSED, .connection = member->id});
    size_t position = (size_t)(member - runner->members.items);
    list_remove(&runner->members, position);
}

// NULL if the player's connection has gone.
static Member *member_of(const Runner *runner, uint32_t player) {
    list_each (member, &runner->members)
        if (member->player == player)
            return member;
    return NULL;
}

void member_see_off(Runner *runner, const Departure *departure) {
    const char *reason = leave_reason_names[departure->reason];
    notify_log(runner, LOG_INFO, "\"%s\" is gone (%s)", departure->player.name, reason);
    Member *member = member_of(runner, departure->player.id);
    if (member && departure->reason == LEAVE_EVICTED)
        stream_send_last_events(member->stream, &departure->player, departure->last_event,
                                runner_now(runner));
    if (member)
        member_dismiss(runner, member, departure->reason == LEAVE_LEFT ? NULL : reason);
    notify(runner, (Notice){NOTICE_LEFT, .player = departure->player.id});
}

void members_dismiss_all(Runner *runner, const char *reason) {
    while (runner->members.count) {
        Member *member = &runner->members.items[runner->members.count - 1];
        if (reason) {
            PlayerInfo player = room_player_info(runner->room, member->player);
            stream_send_last_events(member->stream, &player, room_last_event(runner->room),
                                    runner_now(runner));
        }
        member_dismiss(runner, member, reason);
    }
}

// The mover is only checked here. A reset gives it another id, so each snapshot looks it up afresh.
static bool check_view(const Request *request) {
    const Ref *follow = &request->command->view.follow;
    if (!ref_is_given(follow) || strcmp(follow->name, "me") == 0)
        return true;
    return instance_find(room_instance(request->runner->room), follow, request->error);
}

static Member *own_member(const Request *request) {
    return runner_member(request->runner, request->errand->route.connection);
}

static bool may_join(const Request *request) {
    const Member *member = own_member(request);
    const char *secret = request->command->resume;
    uint32_t resumed = room_find_resumed(request->runner->room, secret);
    if (member && member->player != resumed)
        return fail(request->error, ERROR_BAD_REQUEST, HAS_A_SEAT);
    // A join with a secret has given no password. If the secret is wrong, the room refuses it, and
    // it must not learn first from the view's error which movers there are.
    if (*secret && !resumed)
        return true;
    return check_view(request);
}

static void attach(const Request *request, uint32_t player) {
    Runner *runner = request->runner;
    const Route *route = &request->errand->route;
    Member *earlier = *request->command->resume ? member_of(runner, player) : NULL;
    if (earlier)
        member_dismiss(runner, earlier, earlier->id == route->connection ? NULL : "replaced");
    // The new connection's inputs would never end the forces that the old one held.
    room_let_go(runner->room, player);
    uint32_t position = list_seek_id(&runner->members, route->connection);
    list_insert(
        &runner->members, position,
        (Member){route->connection, player,
                 .stream = stream_open(runner->broadcast, player, route, request->command)});
    notify(runner, (Notice){NOTICE_JOINED, .connection = route->connection, .player = player});
}

// For a player that on_join has evicted. A client that is refused reads no snapshot, so what the
// rules told it goes in the refusal.
static bool turn_away(const Request *request, Listener listener, uint64_t events_before) {
    const Events *events = room_events(request->runner->room);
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
    json_set_text(results, "room", room_name(request->runner->room));
    json_set_text(results, "resume", player->secret);
    json_set_whole(results, "instance", request->runner->options.run_id);
    if (player->seat != NO_SEAT)
        json_set_whole(results, "seat", player->seat);
    if (player->mover)
        json_set_whole(results, "mover", player->mover);
    json_set_number(results, "rate", stream_rate(own_member(request)->stream));
}

bool request_join(Request *request) {
    Room *room = request->runner->room;
    Actor actor = request->actor;
    actor.new_secret = request->errand->secret;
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
    notify_log(request->runner, LOG_INFO, "\"%s\" %s as player %u", player.name,
               *request->command->resume ? "is back" : "joined", id);
    return true;
}

bool request_view(Request *request) {
    const Member *member = own_member(request);
    if (!member)
        return fail(request->error, ERROR_FORBIDDEN, "view needs a seat: join the room first");
    if (!check_view(request))
        return false;
    stream_set_view(member->stream, &request->command->view);
    return true;
}
