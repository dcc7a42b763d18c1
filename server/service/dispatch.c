// A connection's commands take effect in order. So several may be away at once only if they are for
// one room, and none follows one that may change which room that is.
#include "server/service/dispatch.h"

#include <xxhash.h>

#include "base/text.h"
#include "server/runner/answer.h"
#include "server/service/departures.h"
#include "server/service/joins.h"
#include "server/service/mailbox.h"
#include "server/service/rooms.h"
#include "server/service/routing.h"
#include "server/service/scenes.h"
#include "server/service/stats.h"
#include "server/service/users.h"

// It looks as an admin would, since the command's rights have yet to be checked.
static bool may_go_now(const Service *service, const Connection *connection,
                       const Command *command) {
    if (!connection->commands_away)
        return true;
    const HostedRoom *hosted =
        rooms_find_for(service, connection, command->room, true, &(Error){0});
    return hosted && hosted == connection->destination && !command_is_about_the_daemon(command) &&
           !command_is_for_the_database(command) && command->op != OP_OPEN &&
           command->op != OP_JOIN && command->op != OP_RELOAD &&
           mailbox_has_room(hosted, connection, LETTER_COMMAND);
}

// Whether its reply must wait for the disk. A player's own commands never do. Nor does a resume,
// which changes nothing that must last. In any room but the one that it has joined, a player is
// just a connection.
//
// In a cluster every other change waits, since only its write shows that the room is still ours.
static bool must_be_stored(const Service *service, const Command *command, bool is_player) {
    Op op = command->op;
    if (op == OP_JOIN)
        return !*command->resume;
    return op_table[op].flags & (service->cluster ? OP_ADMIN | OP_CHANGES : OP_ADMIN) ||
           (!is_player && (op == OP_PUSH || op == OP_PULL || op == OP_BLOW));
}

static HostedRoom *reserve_room(Service *service, const Command *command, Error *error) {
    Scene *scene =
        rooms_find_scene(service, *command->scene ? command->scene : command->room, error);
    if (!scene)
        return NULL;
    RoomSetup setup = {.has_seed = is_set(command->seed),
                       .seed = is_set(command->seed) ? (uint32_t)command->seed : 0,
                       .params = matches_admin_params(&scene->def.matches, command->params, error)};
    HostedRoom *hosted =
        setup.params ? rooms_reserve(service, command->room, scene, &setup, error) : NULL;
    room_setup_free(&setup);
    scene_release(scene);
    return hosted;
}

// A board's `you` is the user of the identity, or else that of the connection's latest seat.
static bool name_user(const Service *service, const Connection *connection, Errand *errand) {
    const Command *command = &errand->command;
    if (command->identity)
        return joins_verify(service, command->identity, errand->applicant.user, &errand->error);
    text_copy(errand->applicant.user, sizeof(User),
              *command->user ? command->user : connection->user);
    return true;
}

// Checks all that needs no room, and sets `*hosted` unless it is a join. For an `open` it makes
// one.
static bool admit(Service *service, Connection *connection, Ticket *ticket, HostedRoom **hosted) {
    Errand *errand = &ticket->errand;
    const Command *command = &errand->command;
    Error *error = &errand->error;
    Op op = command->op;
    if ((op == OP_NODES || op == OP_DRAIN) && !service->cluster)
        return fail(error, ERROR_BAD_REQUEST, "%s needs a daemon that was started with --cluster",
                    op_table[op].name);
    if (op != OP_OPEN && op != OP_JOIN) {
        *hosted = rooms_find_for(service, connection, command->room, errand->is_admin, error);
        if (!*hosted &&
            ((*command->room && (!service->cluster || op == OP_STATS)) ||
             !(command_is_about_the_daemon(command) || command_is_for_the_database(command))))
            return false;
    }
    ticket->tick = *hosted ? (*hosted)->summary.tick : 0;
    ticket->reply_to.awaits_disk =
        must_be_stored(service, command, *hosted && *hosted == connection->room);
    if (ticket->reply_to.awaits_disk && !replies_can_await_disk(&service->replies, error))
        return false;
    if ((op_table[op].flags & OP_ACCOUNT || (command->identity && !*command->resume)) &&
        !users_can_be_asked(service, op, error))
        return false;
    if ((op == OP_OPEN || op == OP_CLOSE) && !*command->room)
        return fail(error, ERROR_BAD_REQUEST, "room: it cannot be empty");
    if (op == OP_OPEN)
        return (*hosted = reserve_room(service, command, error));
    if (op == OP_JOIN)
        return joins_identify(service, connection, ticket);
    return !command_is_for_the_database(command) || name_user(service, connection, errand);
}

static void answer_here(Service *service, Ticket *ticket, const HostedRoom *hosted) {
    Errand *errand = &ticket->errand;
    const Command *command = &errand->command;
    json_t *results =
        command->op == OP_HELLO   ? describe_daemon(service, errand->is_admin)
        : command->op == OP_NODES ? describe_nodes(service)
        : command->op == OP_ROOMS
            ? describe_rooms(service,
                             connections_find(&service->connections, errand->route.connection),
                             errand->is_admin)
            : describe_stats(service, hosted, command->histogram, errand->is_admin);
    errand->is_ok = true;
    answer_write_ok(ticket->tick, results, command->ref, &errand->reply);
    ticket_answer(service, ticket);
}

// Takes over the ticket. A new guest has no profile and no ban to look up.
static void send_on(Service *service, Connection *connection, Ticket *ticket, HostedRoom *hosted) {
    const Command *command = &ticket->errand.command;
    if (command->op == OP_DRAIN)
        departures_drain(service, connection, ticket);
    else if (command_is_about_the_daemon(command))
        answer_here(service, ticket, hosted);
    else if (command->op == OP_JOIN && command->identity && !*command->resume)
        users_look_up(service, connection, ticket);
    else if (command->op == OP_JOIN)
        joins_place(service, ticket);
    else if (command_is_for_the_database(command))
        users_run_command(service, ticket);
    else if (command->op == OP_RELOAD &&
             !scenes_read_again(service, hosted->summary.scene, &ticket->errand.error))
        ticket_answer(service, ticket);
    else
        mailbox_post_ticket(service, hosted, connection, ticket);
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

// Sets `*is_sent` if the ticket has been taken over.
static Dispatched run(Service *service, Connection *connection, Ticket *ticket, const void *body,
                      size_t length, bool *is_sent) {
    const Command *command = &ticket->errand.command;
    HostedRoom *hosted = NULL;
    if (!may_go_now(service, connection, command))
        return DISPATCHED_NOT_YET;
    Repeat repeat = find_repeat(service, connection, ticket, body, length);
    if (repeat != REPEAT_NONE)
        return repeat == REPEAT_RUNNING && connection->commands_away ? DISPATCHED_NOT_YET
                                                                     : DISPATCHED;
    ReplyCache *seat_replies = seat_replies_of(connection);
    ticket->reply_to.seat_replies = seat_replies ? reply_cache_retain(seat_replies) : NULL;
    Errand *errand = &ticket->errand;
    Dispatched outcome = op_table[command->op].flags & OP_ADMIN ? DISPATCHED_FOR_ADMIN : DISPATCHED;
    bool has_access = access_check(&service->access, connection, &errand->route, command,
                                   service_now(service), &errand->is_admin, &errand->error);
    // A join is routed once it is known whose it is.
    if (has_access && command->op != OP_JOIN &&
        (*is_sent = routing_takes(service, connection, ticket)))
        return outcome;
    if (!has_access || !admit(service, connection, ticket, &hosted)) {
        if (connection->commands_away)
            return DISPATCHED_NOT_YET;
        reply_refuse(&service->replies, &ticket->reply_to, command->ref, &ticket->errand.error);
        return DISPATCHED;
    }
    *is_sent = true;
    send_on(service, connection, ticket, hosted);
    return outcome;
}

static void go_on(Service *service, Connection *connection, Ticket *ticket) {
    HostedRoom *hosted = NULL;
    if (ticket->errand.command.op == OP_JOIN && ticket->missed_news)
        users_look_up(service, connection, ticket);
    else if (ticket->errand.command.op == OP_JOIN)
        joins_place(service, ticket);
    else if (routing_takes(service, connection, ticket))
        return;
    else if (admit(service, connection, ticket, &hosted))
        send_on(service, connection, ticket, hosted);
    else
        ticket_answer(service, ticket);
}

void dispatch_unparked(Service *service) {
    Tickets ready = {0};
    routing_unpark(service, &ready);
    list_each (ticket, &ready) {
        Connection *connection =
            connections_find(&service->connections, (*ticket)->errand.route.connection);
        if (connection) {
            go_on(service, connection, *ticket);
            continue;
        }
        // Its player may ask again, on another.
        error_set(&(*ticket)->errand.error, ERROR_BUSY, "the connection has closed");
        ticket_answer(service, *ticket);
    }
    list_free(&ready);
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
