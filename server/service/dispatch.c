// A connection's commands take effect in order. So several may be away at once only if they are for
// one room, and none follows one that may change which room that is.
#include "server/service/dispatch.h"

#include <xxhash.h>

#include "server/runner/answer.h"
#include "server/service/mailbox.h"
#include "server/service/rooms.h"
#include "server/service/secrets.h"
#include "server/service/stats.h"

enum { JOINS_A_SECOND = 10, JOIN_BURST = 20 };

static bool is_about_the_daemon(Op op) {
    return op == OP_HELLO || op == OP_ROOMS || op == OP_STATS;
}

static HostedRoom *room_for(const Service *service, const Connection *connection,
                            const Command *command) {
    if (*command->room)
        return rooms_find(service, command->room);
    if (connection->room)
        return connection->room;
    return service->rooms.count ? service->rooms.items[0] : NULL;
}

static bool may_go_now(const Connection *connection, const Command *command,
                       const HostedRoom *hosted) {
    return !connection->commands_away ||
           (hosted && hosted == connection->destination && !is_about_the_daemon(command->op) &&
            command->op != OP_OPEN && mailbox_has_room(hosted, connection, LETTER_COMMAND));
}

static bool refuse_for_no_room(const Command *command, Error *error) {
    if (*command->resume)
        return fail(error, ERROR_NOT_FOUND, NO_SUCH_SEAT);
    if (*command->room)
        return fail(error, ERROR_NOT_FOUND, NO_SUCH_ROOM, command->room);
    return fail(error, ERROR_NOT_FOUND, "no room is open");
}

// Whether its reply must wait for the disk. A player's own commands never do. Nor does a resume,
// which changes nothing that must last. In any room but the one that it has joined, a player is
// just a connection.
static bool must_be_stored(const Command *command, bool is_player) {
    Op op = command->op;
    if (op == OP_JOIN)
        return !*command->resume;
    return op_table[op].flags & OP_ADMIN ||
           (!is_player && (op == OP_PUSH || op == OP_PULL || op == OP_BLOW));
}

static bool may_join(Connection *connection, const HostedRoom *hosted, Micros now, Error *error) {
    if (!token_bucket_take(&connection->joins, now, JOINS_A_SECOND, JOIN_BURST))
        return fail(error, ERROR_BUSY, "a connection is limited to %d joins a second",
                    JOINS_A_SECOND);
    if (connection->room && connection->room != hosted)
        return fail(error, ERROR_BAD_REQUEST, HAS_A_SEAT);
    return true;
}

// Checks all that needs no room. For an `open` it makes `*hosted`.
static bool admit(Service *service, Connection *connection, Ticket *ticket, HostedRoom **hosted) {
    Errand *errand = &ticket->errand;
    const Command *command = &errand->command;
    Error *error = &errand->error;
    Micros now = service_now(service);
    Op op = command->op;
    if (!access_check(&service->access, connection, &errand->route, command, now, &errand->is_admin,
                      error))
        return false;
    if (!*hosted && op != OP_OPEN && (*command->room || !is_about_the_daemon(op)))
        return refuse_for_no_room(command, error);
    ticket->reply_to.awaits_disk = must_be_stored(command, *hosted && *hosted == connection->room);
    if (ticket->reply_to.awaits_disk && !replies_can_await_disk(&service->replies, error))
        return false;
    if ((op == OP_OPEN || op == OP_CLOSE) && !*command->room)
        return fail(error, ERROR_BAD_REQUEST, "room: it cannot be empty");
    if (op == OP_OPEN) {
        errand->scene =
            rooms_find_scene(service, *command->scene ? command->scene : command->room, error);
        *hosted =
            errand->scene ? rooms_reserve(service, command->room, errand->scene, error) : NULL;
        return *hosted;
    }
    if (op == OP_JOIN)
        make_secret(&service->host, errand->secret);
    return op != OP_JOIN || may_join(connection, *hosted, now, error);
}

static void answer_here(Service *service, Ticket *ticket, const HostedRoom *hosted) {
    Errand *errand = &ticket->errand;
    const Command *command = &errand->command;
    json_t *results = command->op == OP_HELLO ? describe_daemon(service, errand->is_admin)
                      : command->op == OP_ROOMS
                          ? describe_rooms(service)
                          : describe_stats(service, hosted, command->histogram);
    answer_write_ok(hosted ? hosted->summary.tick : 0, results, command->ref, &errand->reply);
    reply_ok(&service->replies, &ticket->reply_to, &errand->reply);
}

static void send_to_room(Service *service, Connection *connection, Ticket *ticket,
                         HostedRoom *hosted) {
    Op op = ticket->errand.command.op;
    reply_defer(&service->replies, &ticket->reply_to);
    list_push(&hosted->tickets, ticket);
    connection->destination = hosted;
    connection->is_barred = op == OP_JOIN || op == OP_LEAVE || op == OP_OPEN || op == OP_CLOSE;
    mailbox_post(service, hosted, connection, (Letter){LETTER_COMMAND, .errand = &ticket->errand});
}

// A nanomsg client that asks a slow room again must not make it do the work twice. The first reply
// will do, if the client has sent nothing since.
static bool is_being_read(const Connection *connection, Ticket *ticket, const void *body,
                          size_t length) {
    const Route *route = &ticket->errand.route;
    if (!route->request || !ticket->errand.command.ref)
        return false;
    ticket->read_key = XXH3_64bits_withSeed(body, length, route->request);
    const HostedRoom *hosted = connection->commands_away ? connection->destination : NULL;
    for (uint32_t i = hosted ? hosted->tickets.count : 0; i-- > 0;)
        if (hosted->tickets.items[i]->errand.route.connection == connection->id)
            return hosted->tickets.items[i]->read_key == ticket->read_key;
    return false;
}

static Repeat find_repeat(Service *service, const Connection *connection, Ticket *ticket,
                          const void *body, size_t length) {
    const Command *command = &ticket->errand.command;
    if (!(op_table[command->op].flags & OP_CHANGES))
        return is_being_read(connection, ticket, body, length) ? REPEAT_ANSWERED : REPEAT_NONE;
    // A join is never answered from the seat's cache: a player who resumes on a new connection must
    // be given a stream there.
    return reply_if_repeat(&service->replies, &ticket->reply_to, command->ref, connection,
                           command->op == OP_JOIN ? NULL : seat_replies_of(connection), body,
                           length);
}

// An ack that finds no room is dropped, since the next says all that it did.
static void take_ack(Service *service, Connection *connection, uint32_t n) {
    if (connection->room && mailbox_has_room(connection->room, connection, LETTER_ACK))
        mailbox_post(service, connection->room, connection, (Letter){LETTER_ACK, .acked = n});
}

// Sets `*is_sent` if a room has the ticket.
static Dispatched run(Service *service, Connection *connection, Ticket *ticket, const void *body,
                      size_t length, bool *is_sent) {
    const Command *command = &ticket->errand.command;
    HostedRoom *hosted = room_for(service, connection, command);
    if (!may_go_now(connection, command, hosted))
        return DISPATCHED_NOT_YET;
    Repeat repeat = find_repeat(service, connection, ticket, body, length);
    if (repeat != REPEAT_NONE)
        return repeat == REPEAT_RUNNING && connection->commands_away ? DISPATCHED_NOT_YET
                                                                     : DISPATCHED;
    ReplyCache *seat_replies = seat_replies_of(connection);
    ticket->reply_to.seat_replies = seat_replies ? reply_cache_retain(seat_replies) : NULL;
    if (!admit(service, connection, ticket, &hosted)) {
        if (connection->commands_away)
            return DISPATCHED_NOT_YET;
        reply_refuse(&service->replies, &ticket->reply_to, command->ref, &ticket->errand.error);
        return DISPATCHED;
    }
    *is_sent = !is_about_the_daemon(command->op);
    if (*is_sent)
        send_to_room(service, connection, ticket, hosted);
    else
        answer_here(service, ticket, hosted);
    return op_table[command->op].flags & OP_ADMIN ? DISPATCHED_FOR_ADMIN : DISPATCHED;
}

// A refusal waits for the earlier replies too, so that they come in order.
Dispatched dispatch(Service *service, Connection *connection, const Route *route, const void *body,
                    size_t length) {
    Error error;
    json_t *message = json_parse(length ? body : "", length, &error);
    if (!message && connection->commands_away)
        return DISPATCHED_NOT_YET;
    if (!message) {
        reply_refuse_unread(&service->replies, route, body, length, &error);
        return DISPATCHED;
    }
    Ticket *ticket = memory_zeroed(1, sizeof *ticket);
    Command *command = &ticket->errand.command;
    ticket->errand.route = ticket->reply_to.route = *route;
    bool is_valid = command_parse(message, command, &error), is_sent = false;
    command->message = message;
    Dispatched outcome = DISPATCHED;
    if (is_valid && command->op == OP_ACK)
        take_ack(service, connection, command->n);
    else if (is_valid)
        outcome = run(service, connection, ticket, body, length, &is_sent);
    else if (connection->commands_away)
        outcome = DISPATCHED_NOT_YET;
    else
        reply_refuse(&service->replies, &ticket->reply_to, command->ref, &error);
    if (!is_sent)
        ticket_free(ticket);
    return outcome;
}
