#include "server/service/intake.h"

#include "server/service/dispatch.h"
#include "server/service/mailbox.h"
#include "server/service/scheduler.h"

// A room is told this often of a player whose messages go elsewhere, or are held back.
#define TELL_HEARD_EVERY (100 * MILLISECOND)

// A connection that is this far past its share is not worth the search for a refused command's ref.
#define DEEPLY_OVERDRAWN (-3.0 * WORK_BURST)

// The daemon wakes four times a second at least.
#define LEAST_STALL (500 * MILLISECOND)

enum { SHORT_COMMAND_BYTES = 512, BYTES_RECEIVED_A_MICROSECOND = 512 };

// What was sent during a stall is still in the sockets, so nobody has been silent for that time.
// Nor is it charged to the command in which it fell.
void intake_notice_stall(Service *service, Micros now) {
    Micros stall = service->last_awake ? now - service->last_awake : 0;
    service->last_awake = now;
    if (stall < LEAST_STALL)
        return;
    list_each (hosted, &service->rooms)
        (*hosted)->stall += stall;
    list_each (entry, &service->connections) {
        Connection *connection = entry->connection;
        connection->heard += stall;
        connection->work.debt = greater(connection->work.debt - (double)stall, 0);
    }
}

static bool is_input(const void *body, size_t length) {
    return length && *(const uint8_t *)body == MESSAGE_INPUT;
}

// Each returns false if the message must wait for a room.

static bool serve_input(Service *service, Connection *connection, const void *body, size_t length) {
    if (connection->is_barred ||
        (connection->room && !mailbox_has_room(connection->room, connection, LETTER_INPUT)))
        return false;
    connection_charge(connection, COST_OF_MESSAGE + (Micros)length / BYTES_PER_MICROSECOND);
    if (!connection->room) {
        service->counters.rooms.inputs_ignored++;
        return true;
    }
    connection->buttons = input_buttons(body, length, connection->buttons);
    InputBytes input = {.length = (uint32_t)length};
    if (input_bytes_are_far(&input))
        input.far = memory_copy(body, length);
    else
        memcpy(input.near, body, length);
    mailbox_post(service, connection->room, connection, (Letter){LETTER_INPUT, .input = input});
    return true;
}

// All the time that it takes here counts, whatever its answer.
static bool serve_command(Service *service, Connection *connection, const Route *route,
                          const void *body, size_t length) {
    if (connection->is_barred)
        return false;
    Micros start = service_now(service);
    uint64_t sent = service->replies.sent.bytes;
    Dispatched outcome = dispatch(service, connection, route, body, length);
    if (outcome == DISPATCHED_NOT_YET)
        return false;
    Micros estimate = (Micros)(length + service->replies.sent.bytes - sent) / BYTES_PER_MICROSECOND;
    connection_charge(connection,
                      COST_OF_MESSAGE + later(estimate, outcome == DISPATCHED_FOR_ADMIN
                                                            ? 0
                                                            : service_now(service) - start));
    return true;
}

static void count_bound(Service *service, const Connection *connection, Bound bound) {
    service->counters.rooms.bounds[bound]++;
    if (connection->room)
        connection->room->bounds[bound]++;
}

// Serves the message, or holds it back. Returns false if it must be refused.
static bool take(Service *service, Connection *connection, const Route *route, const void *body,
                 size_t length, Error *error) {
    if (length > MAX_COMMAND_BYTES)
        return fail(error, ERROR_TOO_LARGE, "the command is %zu bytes, past the limit of %d",
                    length, MAX_COMMAND_BYTES);
    bool may_go = !connection_is_overdrawn(connection, connection->heard);
    if (!may_go)
        count_bound(service, connection, BOUND_TIME);
    if (is_input(body, length)) {
        if (!may_go || connection->waiting_inputs.count ||
            !serve_input(service, connection, body, length))
            service->counters.rooms.inputs_ignored +=
                backlog_add_input(&service->backlog, connection, body, length);
        return true;
    }
    if ((may_go && !has_backlog(connection) &&
         serve_command(service, connection, route, body, length)) ||
        backlog_add_command(&service->backlog, connection, route, body, length))
        return true;
    count_bound(service, connection, BOUND_BACKLOG);
    return fail(error, ERROR_BUSY,
                "you are sending commands faster than your share of the daemon allows; wait "
                "for replies");
}

// `connection` may be NULL.
static void refuse(Service *service, Connection *connection, const Route *route, const void *body,
                   size_t length, const Error *error) {
    Micros start = service_now(service);
    bool is_read = length <= SHORT_COMMAND_BYTES ||
                   (connection && share_left(&connection->work, start) > DEEPLY_OVERDRAWN);
    reply_refuse_unread(&service->replies, route, body, is_read ? length : 0, error);
    // The debt has a floor, so that a client who stops is soon served again.
    if (connection && length > SHORT_COMMAND_BYTES &&
        share_left(&connection->work, start) > 2 * DEEPLY_OVERDRAWN)
        connection_charge(connection, service_now(service) - start +
                                          (Micros)length / BYTES_RECEIVED_A_MICROSECOND);
}

void service_receive(Service *service, const Route *route, const void *body, size_t length) {
    service->counters.messages_received++;
    service->counters.bytes_received += length;
    Micros now = service_now(service);
    intake_notice_stall(service, now);
    Connection *connection = connections_find_or_add(&service->connections, route->connection, now);
    Error error;
    if (connection) {
        connection->is_known_open = route->transport->reports_disconnects;
        connection->heard = now;
    } else {
        error_set(&error, ERROR_FULL, "the daemon is at its limit of %d connections",
                  MAX_CONNECTIONS);
    }
    if (!(connection && take(service, connection, route, body, length, &error)) &&
        !is_input(body, length))
        refuse(service, connection, route, body, length, &error);
    if (!connection)
        return;
    if (connection->room && now - connection->told_heard >= TELL_HEARD_EVERY)
        mailbox_post(service, connection->room, connection, (Letter){.kind = LETTER_HEARD});
    if (connection->commands_away && connection->destination)
        scheduler_hurry(service, connection->destination);
}

// What it sent before it closed still runs, as far as its share of time goes.
static void forget_if_done(Service *service, Connection *connection) {
    if (connection->waiting.count && !connection_is_overdrawn(connection, service_now(service)))
        return;
    // A join may be on its way.
    HostedRoom *hosted = connection->room        ? connection->room
                         : connection->is_barred ? connection->destination
                                                 : NULL;
    if (hosted)
        mailbox_post(service, hosted, connection, (Letter){.kind = LETTER_GONE});
    backlog_forget(&service->backlog, connection);
    connections_remove(&service->connections, connection);
    if (hosted)
        scheduler_hurry(service, hosted);
}

void service_disconnect(Service *service, uint32_t id) {
    Connection *connection = connections_find(&service->connections, id);
    if (!connection)
        return;
    connection->has_closed = true;
    forget_if_done(service, connection);
}

// Returns whether any could be served.
static bool serve_waiting(Service *service, Connection *connection) {
    bool is_served = false;
    if (connection->waiting_inputs.count) {
        const Buffer *body = &connection->waiting_inputs.items[0].body;
        is_served = serve_input(service, connection, body->items, body->count);
        if (is_served)
            backlog_drop_input(&service->backlog, connection);
    }
    const WaitingMessage *waiting = connection->waiting.items;
    if (connection->waiting.count && serve_command(service, connection, &waiting->route,
                                                   waiting->body.items, waiting->body.count)) {
        backlog_drop_command(&service->backlog, connection);
        is_served = true;
    }
    return is_served;
}

// A connection that waits for a room leaves the queue, until the room has read one of its letters.
Micros intake_serve_backlog(Service *service) {
    IndexList *queue = &service->backlog.queue;
    if (!queue->count)
        return FOREVER;
    Micros start = service_now(service), now = start;
    for (uint32_t passed = 0; passed < queue->count;) {
        if (now - start >= SLICE)
            return now;
        Connection *connection = connections_find(&service->connections, queue->items[0]);
        bool must_wait = connection_is_overdrawn(connection, now);
        passed = must_wait ? passed + 1 : 0;
        list_remove(queue, 0);
        connection->is_queued = false;
        if (must_wait || serve_waiting(service, connection))
            backlog_wake(&service->backlog, connection);
        if (connection->has_closed)
            forget_if_done(service, connection);
        now = must_wait ? now : service_now(service);
    }
    return queue->count ? now + MILLISECOND : FOREVER;
}
