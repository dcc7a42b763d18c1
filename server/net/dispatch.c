// A JSON command's way from bytes to its reply.
#include <inttypes.h>
#include <xxhash.h>

#include "server/net/keeper.h"

// Ops that concern more than one room, or the connection. The room runs the rest.
static RequestHandler *const handlers[OP_COUNT] = {
    [OP_HELLO] = request_hello, [OP_STATS] = request_stats, [OP_ROOMS] = request_rooms,
    [OP_OPEN] = request_open,   [OP_CLOSE] = request_close, [OP_STEP] = request_step,
    [OP_JOIN] = request_join,   [OP_VIEW] = request_view,
};

static void remember(const Service *service, const ReplyTo *to, const char *text) {
    const Connection *connection = connection_find(service, to->route.connection);
    if (to->asker)
        presence_remember(to->asker, to->ref_key, text);
    if (!connection)
        return;
    presence_remember(connection->presence, to->request_key, text);
    presence_remember(connection->presence, to->ref_key, text);
}

void reply_send(Service *service, const ReplyTo *to, Buffer *text, bool is_remembered) {
    service_send(service, &to->route, text);
    if (is_remembered)
        remember(service, to, buffer_text(text));
    Connection *connection =
        to->starts_stream ? connection_find(service, to->route.connection) : NULL;
    if (connection)
        connection->stream.is_held = false;
    if (to->asker)
        presence_release(to->asker);
}

void reply(Service *service, ReplyTo *to, const Room *room, json_t *results, const Error *error) {
    json_t *message = json_pack("{sb}", "ok", !error);
    if (error) {
        service->counters.refusals[error->code]++;
        json_set_text(message, "error", error_code_names[error->code]);
        json_set_text(message, "message", error->message);
    } else {
        json_set_whole(message, "tick", room ? room->tick : 0);
        json_object_update(message, results);
    }
    if (to->ref)
        json_object_set_new(message, "ref", to->ref);
    to->ref = NULL;
    service->out.count = 0;
    json_write(&service->out, message);
    // A refusal changed nothing, so a repeat may try again. But one that was put off is on record.
    if (!error && to->awaits_disk && keeper_hold(service, to, &service->out))
        remember(service, to, NULL);
    else
        reply_send(service, to, &service->out, !error || to->is_on_record);
    json_decref(message);
    json_decref(results);
}

// A WebSocket's client knows a reply by its ref alone, and would wait for ever without it. So the
// ref is sought with a parser that takes what the strict one refused.
void refuse_unread(Service *service, const Route *route, const void *body, size_t length,
                   const Error *error) {
    json_t *message = length && length <= MAX_COMMAND_BYTES
                          ? json_loadb(body, length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL)
                          : NULL;
    json_t *ref = json_object_get(message, "ref");
    if (strcmp(json_text_at(message, "op"), "ack") != 0)
        reply(service,
              &(ReplyTo){.route = *route,
                         .ref = json_written_size(ref) <= MAX_REF_BYTES ? json_incref(ref) : NULL},
              NULL, NULL, error);
    json_decref(message);
}

// Returns whether the command was a repeat. A cooked REQ repeats both the id and the body.
static bool answer_if_repeat(Request *request, const void *body, size_t length) {
    ReplyTo *to = request->reply_to;
    Buffer *text = &request->service->out;
    to->request_key = to->route.request ? XXH3_64bits_withSeed(body, length, to->route.request) : 0;
    if (to->ref) {
        text->count = 0;
        json_write(text, to->ref);
        to->ref_key = XXH3_64bits(text->items, text->count);
    }
    const Memo *memo = presence_recall(request->connection->presence, to->request_key);
    memo = memo ? memo : presence_recall(request->connection->presence, to->ref_key);
    // A player's refs do not cover a join: one who resumes must be given the new connection's
    // stream.
    if (!memo && request->command->op != OP_JOIN)
        memo = presence_recall(connection_presence(request->connection), to->ref_key);
    if (memo && memo->reply) {
        text->count = 0;
        buffer_add_text(text, memo->reply);
        service_send(request->service, &to->route, text);
    }
    return memo;
}

static bool find_venue(Request *request) {
    const Service *service = request->service;
    const Command *command = request->command;
    Connection *connection = request->connection;
    request->venue = *command->room          ? venue_find(service, command->room)
                     : connection->venue     ? connection->venue
                     : service->venues.count ? service->venues.items[0]
                                             : NULL;
    // In any other room, a player is just a connection.
    request->actor.presence = request->venue == connection->venue ? connection_presence(connection)
                                                                  : connection->presence;
    bool needs_none = command->op == OP_HELLO || command->op == OP_ROOMS || command->op == OP_STATS;
    if (request->venue || command->op == OP_OPEN || (needs_none && !*command->room))
        return true;
    if (*command->resume)
        return fail(request->error, ERROR_NOT_FOUND, NO_SUCH_SEAT);
    if (*command->room)
        return fail(request->error, ERROR_NOT_FOUND,
                    "there is no room \"%s\"; the op rooms lists them", command->room);
    return fail(request->error, ERROR_NOT_FOUND, "no room is open");
}

// Players' own commands never wait. Nor does a resume, which changes nothing that must last.
static bool must_be_stored(const Request *request) {
    const Command *command = request->command;
    if (command->op == OP_JOIN)
        return !*command->resume;
    bool holds = command->op == OP_PUSH || command->op == OP_PULL || command->op == OP_BLOW;
    return op_table[command->op].flags & OP_ADMIN || (holds && !request->actor.presence->player);
}

static bool run(Request *request) {
    const Command *command = request->command;
    if (!access_check(request) || !find_venue(request))
        return false;
    request->reply_to->awaits_disk = must_be_stored(request);
    if (request->reply_to->awaits_disk && !keeper_accepts(request->service, request->error))
        return false;
    if (handlers[command->op])
        return handlers[command->op](request);
    Room *room = request->venue->room;
    // Many ops walk every mover.
    connection_charge(request->connection, command->op == OP_PUSH || command->op == OP_PULL
                                               ? 0
                                               : world_mover_count(room->instance->world) / 200);
    if (!room_execute(room, &request->actor, command, request->results, request->error))
        return false;
    if (command->op == OP_PAUSE || command->op == OP_RESUME || command->op == OP_RESET)
        service_log(request->service, LOG_INFO, "%s: %s at tick %" PRIu64, room->name,
                    op_table[command->op].name, room->tick);
    return true;
}

// Returns the time that counts against the connection.
static Micros answer(Request *request) {
    Service *service = request->service;
    request->results = json_object();
    if (connection_player(request->connection))
        request->reply_to->asker = presence_retain(connection_presence(request->connection));
    bool done = run(request);
    if (request->venue)
        room_settle(request->venue->room, service_now(service));
    // This includes what the rules did about it. An admin's time is a recovery's, but is not
    // rationed.
    Micros took = service_now(service) - request->actor.now;
    bool is_admins = op_table[request->command->op].flags & OP_ADMIN;
    service->counters.command_time += is_admins && request->command->op != OP_STEP ? took : 0;
    if (request->deferred) {
        remember(service, request->reply_to, NULL);
        json_decref(request->results);
    } else {
        reply(service, request->reply_to, request->venue ? request->venue->room : NULL,
              request->results, done ? NULL : request->error);
    }
    if (request->venue)
        venue_settle(service, request->venue);
    return is_admins ? 0 : took;
}

Micros dispatch(Service *service, Connection *connection, const Route *route, const void *body,
                size_t length) {
    Error error;
    Command command = {0};
    json_t *message = json_parse(length ? body : "", length, &error);
    bool parsed = message && command_parse(message, &command, &error);
    ReplyTo to = {.route = *route, .ref = json_incref(command.ref)};
    Request request = {.service = service,
                       .connection = connection,
                       .command = &command,
                       .actor.now = service_now(service),
                       .reply_to = &to,
                       .error = &error};
    Micros took = 0;
    if (!message)
        refuse_unread(service, route, body, length, &error);
    else if (!parsed)
        reply(service, &to, NULL, NULL, &error);
    else if (command.op == OP_ACK)
        member_acked(service, connection, command.n, UINT32_MAX, false);
    else if (!(op_table[command.op].flags & OP_CHANGES) ||
             !answer_if_repeat(&request, body, length))
        took = answer(&request);
    json_decref(to.ref);
    command_free(&command);
    json_decref(message);
    return took;
}
