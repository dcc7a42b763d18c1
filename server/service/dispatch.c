#include "server/service/dispatch.h"

#include <inttypes.h>

#include "server/service/members.h"
#include "server/service/room_output.h"
#include "server/service/rooms.h"
#include "server/service/scheduler.h"
#include "server/service/stats.h"

// Many ops walk every mover, at about this many to a microsecond.
enum { MOVERS_PER_MICROSECOND = 200 };

// The ops that concern more than one room, the room's clock, or the connection. The room runs the
// rest.
static RequestHandler *const handlers[OP_COUNT] = {
    [OP_HELLO] = request_hello, [OP_STATS] = request_stats, [OP_ROOMS] = request_rooms,
    [OP_OPEN] = request_open,   [OP_CLOSE] = request_close, [OP_STEP] = request_step,
    [OP_JOIN] = request_join,   [OP_VIEW] = request_view,
};

static HostedRoom *room_for(const Request *request) {
    const Service *service = request->service;
    if (*request->command->room)
        return rooms_find(service, request->command->room);
    if (request->connection->member.room)
        return request->connection->member.room;
    return service->rooms.count ? service->rooms.items[0] : NULL;
}

static bool find_room(Request *request) {
    const Command *command = request->command;
    request->hosted = room_for(request);
    bool needs_none = command->op == OP_HELLO || command->op == OP_ROOMS || command->op == OP_STATS;
    if (request->hosted || command->op == OP_OPEN || (needs_none && !*command->room))
        return true;
    if (*command->resume)
        return fail(request->error, ERROR_NOT_FOUND, NO_SUCH_SEAT);
    if (*command->room)
        return fail(request->error, ERROR_NOT_FOUND,
                    "there is no room \"%s\"; the op rooms lists them", command->room);
    return fail(request->error, ERROR_NOT_FOUND, "no room is open");
}

// In any room but the one that it has joined, a player is just a connection.
static void identify_actor(Request *request) {
    const Connection *connection = request->connection;
    if (request->hosted && request->hosted == connection->member.room) {
        request->actor.kind = ACTOR_PLAYER;
        request->actor.player = connection->member.player;
    } else {
        request->actor.kind = ACTOR_CONNECTION;
        request->actor.connection = connection_key(request->service, connection->id);
    }
}

static bool is_guests_force(const Request *request) {
    Op op = request->command->op;
    return request->actor.kind == ACTOR_CONNECTION &&
           (op == OP_PUSH || op == OP_PULL || op == OP_BLOW);
}

// Whether its reply must wait for the disk. A player's own commands never do. Nor does a resume,
// which changes nothing that must last.
static bool must_be_stored(const Request *request) {
    const Command *command = request->command;
    if (command->op == OP_JOIN)
        return !*command->resume;
    return op_table[command->op].flags & OP_ADMIN || is_guests_force(request);
}

static void add_guest(HostedRoom *hosted, uint32_t connection) {
    uint32_t position = list_seek_id(&hosted->guests, connection);
    if (!list_find_id(&hosted->guests, connection))
        list_insert(&hosted->guests, position, connection);
}

static bool run_in_room(Request *request) {
    Room *room = request->hosted->room;
    Op op = request->command->op;
    if (op != OP_PUSH && op != OP_PULL)
        connection_charge(request->connection,
                          world_mover_count(room_instance(room)->world) / MOVERS_PER_MICROSECOND);
    if (!room_execute(room, &request->actor, request->command, request->results, request->error))
        return false;
    if (op != OP_QUERY && op != OP_SEEK && request->actor.kind == ACTOR_PLAYER &&
        request->command->tick >= 0)
        stream_note_arrival(request->connection->member.stream,
                            (uint64_t)ceil(request->command->tick));
    if (is_guests_force(request))
        add_guest(request->hosted, request->connection->id);
    if (op == OP_PAUSE || op == OP_RESUME || op == OP_RESET)
        log_line(&request->service->log, LOG_INFO, "%s: %s at tick %" PRIu64, room_name(room),
                 op_table[op].name, room_status(room).tick);
    return true;
}

static bool run(Request *request) {
    Service *service = request->service;
    if (!access_check(&service->access, request->connection, &request->reply_to->route,
                      request->command, request->actor.now, &request->actor.admin, request->error))
        return false;
    if (!find_room(request))
        return false;
    identify_actor(request);
    request->reply_to->awaits_disk = must_be_stored(request);
    if (request->reply_to->awaits_disk &&
        !replies_can_await_disk(&service->replies, request->error))
        return false;
    RequestHandler *handler = handlers[request->command->op];
    return handler ? handler(request) : run_in_room(request);
}

// Returns the time that counts against the connection's share.
static Micros answer(Request *request) {
    Service *service = request->service;
    ReplyCache *seat_replies = seat_replies_of(request->connection);
    request->reply_to->seat_replies = seat_replies ? reply_cache_retain(seat_replies) : NULL;
    request->results = json_object();
    bool done = run(request);
    HostedRoom *hosted = request->hosted;
    if (hosted)
        room_run_rules(hosted->room, service_now(service));

    // The time includes what the rules did about the command. An admin command does not count
    // against the connection. But it is journalled, so it adds to the work that a recovery would
    // have to do again. A step's ticks are counted as ticks.
    Micros took = service_now(service) - request->actor.now;
    bool is_admin_op = op_table[request->command->op].flags & OP_ADMIN;
    if (is_admin_op && request->command->op != OP_STEP)
        service->counters.command_time += took;

    if (!done)
        reply_refuse(&service->replies, request->reply_to, request->error);
    else if (!request->is_deferred)
        reply_ok(&service->replies, request->reply_to, hosted ? room_status(hosted->room).tick : 0,
                 json_incref(request->results));
    json_decref(request->results);
    if (hosted)
        hosted_room_flush(service, hosted);
    return is_admin_op ? 0 : took;
}

static bool is_repeat(const Request *request, const void *body, size_t length) {
    Op op = request->command->op;
    if (!(op_table[op].flags & OP_CHANGES))
        return false;
    // A join is never answered from the seat's cache: a player who resumes on a new connection must
    // be given a stream there.
    return reply_if_repeat(&request->service->replies, request->reply_to, request->connection,
                           op == OP_JOIN ? NULL : seat_replies_of(request->connection), body,
                           length);
}

Micros dispatch(Service *service, Connection *connection, const Route *route, const void *body,
                size_t length) {
    Error error;
    json_t *message = json_parse(length ? body : "", length, &error);
    if (!message) {
        reply_refuse_unread(&service->replies, route, body, length, &error);
        return 0;
    }
    Command command = {0};
    bool parsed = command_parse(message, &command, &error);
    ReplyTo to = {.route = *route, .ref = json_incref(command.ref)};
    Request request = {.service = service,
                       .connection = connection,
                       .command = &command,
                       .actor.now = service_now(service),
                       .reply_to = &to,
                       .error = &error};
    Micros took = 0;
    if (!parsed)
        reply_refuse(&service->replies, &to, &error);
    else if (command.op == OP_ACK && connection->member.stream)
        stream_take_ack(connection->member.stream, command.n, UINT32_MAX, false, request.actor.now);
    else if (command.op != OP_ACK && !is_repeat(&request, body, length))
        took = answer(&request);
    json_decref(to.ref);
    command_free(&command);
    json_decref(message);
    return took;
}
