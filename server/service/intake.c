#include "server/service/intake.h"

#include "server/service/dispatch.h"
#include "server/service/inputs.h"
#include "server/service/members.h"
#include "server/service/room_output.h"

// A message costs its measured time, or this estimate from its bytes if that is more. In
// microseconds.
enum { COST_OF_MESSAGE = 25, BYTES_PER_MICROSECOND = 16 };

enum { MAX_WAITING = 4096, MAX_WAITING_BYTES = 256 * 1024, MAX_BACKLOGGED = 256 };

enum { MAX_WAITING_INPUTS = 64, MAX_WAITING_INPUT_BYTES = 4096 };

static bool is_input(const void *body, size_t length) {
    return length && *(const uint8_t *)body == MESSAGE_INPUT;
}

static uint64_t bytes_sent(const Service *service) {
    return service->replies.sent.bytes + service->streams.sent.bytes;
}

static void serve(Service *service, Connection *connection, const Route *route, const void *body,
                  size_t length) {
    uint64_t sent = bytes_sent(service);
    Micros took = is_input(body, length) ? input_apply(service, connection, body, length)
                                         : dispatch(service, connection, route, body, length);
    Micros estimate = (Micros)(length + bytes_sent(service) - sent) / BYTES_PER_MICROSECOND;
    connection_charge(connection, COST_OF_MESSAGE + later(estimate, took));
}

// A repeat of a command that is waiting must not be refused, since the command will still run.
static bool is_waiting(const Connection *connection, const Route *route, const void *body,
                       size_t length) {
    list_each (waiting, &connection->waiting)
        if (waiting->route.request == route->request && waiting->body.count == length &&
            memcmp(waiting->body.items, body, length) == 0)
            return route->request || memmem(body, length, "\"ref\"", 5);
    return false;
}

// An input holds all that the player does, so it takes the place of the last, unless that one
// pressed or released a button.
static void hold_back_input(Service *service, Connection *connection, const void *body,
                            size_t length) {
    uint32_t count = connection->waiting_inputs.count;
    if (count) {
        WaitingInput *last = &connection->waiting_inputs.items[count - 1];
        uint32_t before = count > 1 ? last[-1].buttons : connection->member.buttons;
        if (last->buttons == before || count == MAX_WAITING_INPUTS ||
            last->body.count > MAX_WAITING_INPUT_BYTES) {
            list_free(&last->body);
            connection->waiting_inputs.count--;
            service->counters.inputs_ignored++;
        }
    }
    Reader reader = reader_of(body, length);
    Input input;
    WaitingInput waiting = {.buttons = input_read(&reader, &input) && input.has_buttons
                                           ? input.buttons
                                           : connection->member.buttons};
    buffer_add(&waiting.body, body, length);
    list_push(&connection->waiting_inputs, waiting);
}

static bool hold_back(Service *service, Connection *connection, const Route *route,
                      const void *body, size_t length) {
    if (!connection->is_backlogged) {
        if (service->backlogged.count == MAX_BACKLOGGED)
            return false;
        list_push(&service->backlogged, connection->id);
        connection->is_backlogged = true;
    }
    if (is_input(body, length)) {
        hold_back_input(service, connection, body, length);
        return true;
    }
    if (connection->waiting.count == MAX_WAITING ||
        connection->waiting_bytes + length > MAX_WAITING_BYTES)
        return is_waiting(connection, route, body, length);
    WaitingMessage waiting = {.route = *route};
    buffer_add(&waiting.body, body, length);
    list_push(&connection->waiting, waiting);
    connection->waiting_bytes += length;
    return true;
}

static void hear(Service *service, Connection *connection, const Route *route, Micros now) {
    const Membership *member = &connection->member;
    connection->is_known_open = route->transport->reports_disconnects;
    connection->heard = now;
    if (!member->room)
        return;
    connection_charge(connection, room_take_time_taken(member->room->room, member->player));
    if (room_hear_player(member->room->room, member->player, now))
        hosted_room_flush(service, member->room);
}

// Serves the message, or holds it back. Returns false if it must be refused.
static bool take(Service *service, const Route *route, const void *body, size_t length,
                 Error *error) {
    Micros now = service_now(service);
    Connection *connection = connections_find_or_add(&service->connections, route->connection, now);
    if (!connection)
        return fail(error, ERROR_FULL, "the daemon is at its limit of %d connections",
                    MAX_CONNECTIONS);
    hear(service, connection, route, now);
    if (length > MAX_COMMAND_BYTES)
        return fail(error, ERROR_TOO_LARGE, "the command is %zu bytes, past the limit of %d",
                    length, MAX_COMMAND_BYTES);
    if (!connection->is_backlogged && !connection_is_overdrawn(connection, now))
        serve(service, connection, route, body, length);
    else if (!hold_back(service, connection, route, body, length))
        return fail(error, ERROR_BUSY,
                    "you are sending commands faster than your share of the daemon allows; wait "
                    "for replies");
    return true;
}

void service_receive(Service *service, const Route *route, const void *body, size_t length) {
    service->counters.messages_received++;
    service->counters.bytes_received += length;
    Error error;
    if (!take(service, route, body, length, &error) && !is_input(body, length))
        reply_refuse_unread(&service->replies, route, body, length, &error);
}

void service_disconnect(Service *service, uint32_t id) {
    Connection *connection = connections_find(&service->connections, id);
    if (!connection)
        return;
    HostedRoom *hosted = connection->member.room;
    if (hosted) {
        room_disconnect_player(hosted->room, connection->member.player);
        member_dismiss(connection, NULL);
    }
    for (uint32_t i = service->backlogged.count; i-- > 0;)
        if (service->backlogged.items[i] == id)
            list_remove(&service->backlogged, i);
    connections_remove(&service->connections, connection);
    if (hosted)
        hosted_room_flush(service, hosted);
}

// Returns whether more is waiting.
static bool serve_one_waiting(Service *service, Connection *connection) {
    if (connection->waiting_inputs.count) {
        Buffer body = connection->waiting_inputs.items[0].body;
        list_remove(&connection->waiting_inputs, 0);
        serve(service, connection, NULL, body.items, body.count);
        list_free(&body);
    }
    if (connection->waiting.count) {
        WaitingMessage waiting = connection->waiting.items[0];
        list_remove(&connection->waiting, 0);
        connection->waiting_bytes -= waiting.body.count;
        serve(service, connection, &waiting.route, waiting.body.items, waiting.body.count);
        list_free(&waiting.body);
    }
    return connection->waiting.count || connection->waiting_inputs.count;
}

Micros intake_serve_backlog(Service *service) {
    Micros start = service_now(service), now = start;
    IndexList *queue = &service->backlogged;
    for (uint32_t passed = 0; passed < queue->count;) {
        if (now - start >= SLICE)
            return now;
        Connection *connection = connections_find(&service->connections, queue->items[0]);
        bool must_wait = connection_is_overdrawn(connection, now);
        passed = must_wait ? passed + 1 : 0;
        list_remove(queue, 0);
        connection->is_backlogged = must_wait || serve_one_waiting(service, connection);
        if (connection->is_backlogged)
            list_push(queue, connection->id);
        else
            list_free(&connection->waiting);
        now = service_now(service);
    }
    return queue->count ? now + MILLISECOND : FOREVER;
}
