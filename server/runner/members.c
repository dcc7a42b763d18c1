#include "server/runner/members.h"

#include "server/room/knowledge.h"
#include "server/runner/notices.h"

void member_dismiss(Runner *runner, Member *member, const char *reason) {
    stream_close(member->stream, reason, runner->turn->whereabouts);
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
        stream_send_last_events(member->stream, &departure->player, runner_now(runner));
    if (member)
        member_dismiss(runner, member, departure->reason == LEAVE_LEFT ? NULL : reason);
    notify(runner, (Notice){NOTICE_LEFT, .player = departure->player.id});
}

void members_dismiss_all(Runner *runner, const char *reason) {
    while (runner->members.count) {
        Member *member = &runner->members.items[runner->members.count - 1];
        if (reason) {
            PlayerInfo player = room_player_info(runner->room, member->player);
            stream_send_last_events(member->stream, &player, runner_now(runner));
        }
        member_dismiss(runner, member, reason);
    }
}

// Their events go with the room. Told of a timeout, a client asks for its seat again.
void members_send_after_room(Runner *runner) {
    const char *reason = json_object_get(runner->turn->whereabouts, "server") ? "moved" : "timeout";
    while (runner->members.count)
        member_dismiss(runner, &runner->members.items[runner->members.count - 1], reason);
}

// The mover is only checked here. A reset gives it another id, so each snapshot looks it up afresh.
static bool check_view(const Request *request) {
    const Ref *follow = &request->command->view.follow;
    if (!ref_is_given(follow) || strcmp(follow->name, "me") == 0)
        return true;
    // What a newcomer will know of is not settled until it is in.
    Room *room = request->runner->room;
    return (request->command->op == OP_JOIN && room_instance(room)->hides_movers) ||
           room_find_known_mover(room, &request->actor, follow, request->error);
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

static void attach(const Request *request, uint32_t player, bool is_back) {
    Runner *runner = request->runner;
    const Route *route = &request->errand->route;
    Member *earlier = is_back ? member_of(runner, player) : NULL;
    if (earlier)
        member_dismiss(runner, earlier, earlier->id == route->connection ? NULL : "replaced");
    // The new connection's inputs would never end the forces that the old one held. A button that
    // is still down in them is no new press.
    uint32_t buttons = room_let_go(runner->room, player);
    uint32_t position = list_seek_id(&runner->members, route->connection);
    list_insert(
        &runner->members, position,
        (Member){route->connection, player, .buttons = buttons,
                 .stream = stream_open(runner->broadcast, player, route, request->command)});
    SeatHolder holder = room_seat_holder(runner->room, player);
    notify(runner, (Notice){NOTICE_JOINED, .connection = route->connection,
                            .holder = memory_copy(&holder, sizeof holder)});
}

// For a player that on_join has evicted. A client that is refused reads no snapshot, so what the
// rules told it goes in the refusal.
static bool turn_away(const Request *request, uint32_t id, uint64_t events_before) {
    const Room *room = request->runner->room;
    PlayerInfo player = room_departed_player(room, id);
    Buffer text = {0};
    player.listener.kinds = 1U << EVENT_MESSAGE;
    room_write_events(room, &player, events_before, player.last_event, 1, &text);
    json_t *told = json_loads(buffer_text(&text), 0, NULL);
    const char *why = json_text_at(told, "data");
    error_set(request->error, ERROR_FORBIDDEN, "the room's rules turned you away%s%s",
              *why ? ": " : "", why);
    json_decref(told);
    list_free(&text);
    return false;
}

static void describe_seat(const Request *request, uint32_t id) {
    const Room *room = request->runner->room;
    json_t *results = request->results;
    json_object_update_new(results, room_describe_player(room, id));
    json_set_text(results, "room", room_name(room));
    json_set_text(results, "scene", room_scene(room)->name);
    json_set_text(results, "resume", room_seat_holder(room, id).secret);
    json_set_whole(results, "instance", request->runner->options.run_id);
    json_set_number(results, "rate", stream_rate(own_member(request)->stream));
    if (*room_setup(room)->code)
        json_set_text(results, "code", room_setup(room)->code);
    if (json_object_size(room_setup(room)->params))
        json_object_set(results, "params", room_setup(room)->params);
    if (request->errand->nodes)
        json_object_set(results, "nodes", request->errand->nodes);
    if (request->errand->identity)
        json_set_text(results, "identity", request->errand->identity);
}

bool request_join(Request *request) {
    Room *room = request->runner->room;
    Actor actor = request->actor;
    actor.applicant = &request->errand->applicant;
    uint32_t last_player = room_status(room).last_player;
    if (!may_join(request) ||
        !room_execute(room, &actor, request->command, request->results, request->error))
        return false;
    uint32_t id = (uint32_t)json_number_at(request->results, "player");
    bool is_back = id <= last_player;
    attach(request, id, is_back);
    // on_join may give the player another mover, or evict it.
    uint64_t events_before = room_last_event(room, id);
    room_run_rules(room, actor.now);
    if (!room_has_player(room, id))
        return turn_away(request, id, events_before);
    describe_seat(request, id);
    notify_log(request->runner, LOG_INFO, "\"%s\" %s as player %u", room_player_info(room, id).name,
               is_back ? "is back" : "joined", id);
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
