// Who is out there, and how much of the daemon each may use.
//
// A client over its share is made to wait rather than refused, so a script that asks one thing at a
// time only runs slower. Refusals begin once it has a long queue.
#include <stdio.h>

#include "server/net/state.h"

// Work is in microseconds: as measured, or as estimated from what is asked and answered.
enum {
    WORK_A_SECOND = 200000,
    WORK_BURST = 30000,
    COST_OF_MESSAGE = 25,
    BYTES_PER_MICROSECOND = 16,
    MAX_WAITING = 4096,
    MAX_WAITING_BYTES = 256 * 1024,
    MAX_BACKLOGGED = 256,
};

// nanomsg reports no disconnects. This outlasts a cooked REQ's resend, which comes after a minute.
#define FORGET_AFTER (90 * SECOND)

// One that gave the password may still be open, and need not give it again.
#define FORGET_PASSWORD_AFTER ((Micros)24 * 3600 * SECOND)

Connection *connection_find(const Service *service, uint32_t id) {
    const ConnectionEntry *entry = list_find_id(&service->connections, id);
    return entry ? entry->connection : NULL;
}

Player *connection_player(const Connection *connection) {
    return connection->venue ? room_player(connection->venue->room, connection->player) : NULL;
}

Presence *connection_presence(const Connection *connection) {
    const Player *player = connection_player(connection);
    return player ? player->presence : connection->presence;
}

void connection_charge(Connection *connection, Micros cost) {
    connection->work.debt += (double)cost;
}

bool connection_is_overdrawn(Connection *connection, Micros now) {
    return token_bucket_left(&connection->work, now, WORK_A_SECOND, WORK_BURST) < 0;
}

static void destroy(Service *service, Connection *connection) {
    if (connection->venue)
        member_dismiss(service, connection, NULL);
    list_each (waiting, &connection->waiting)
        list_free(&waiting->body);
    list_free(&connection->waiting);
    list_free(&connection->waiting_input);
    presence_forget(connection->presence);
    presence_release(connection->presence);
    free(connection);
}

static Micros patience_with(const Connection *connection) {
    if (connection->is_known_open)
        return FOREVER;
    return connection->proved_password ? FORGET_PASSWORD_AFTER : FORGET_AFTER;
}

// Those without a seat, once they have been silent for their time, or for `at_most`.
static void forget_silent(Service *service, Micros now, Micros at_most) {
    uint32_t kept = 0;
    list_each (entry, &service->connections) {
        Connection *connection = entry->connection;
        Micros silence = now - connection->presence->heard;
        if (!connection->venue && !connection->is_backlogged &&
            silence >= sooner(patience_with(connection), at_most))
            destroy(service, connection);
        else
            service->connections.items[kept++] = *entry;
    }
    service->connections.count = kept;
}

void connections_expire(Service *service, Micros now) {
    forget_silent(service, now, FOREVER);
}

uint32_t connections_heard_lately(const Service *service) {
    Micros since = service_now(service) - FORGET_AFTER;
    uint32_t count = 0;
    list_each (entry, &service->connections)
        count += entry->connection->presence->heard > since;
    return count;
}

void service_disconnect(Service *service, uint32_t id) {
    Connection *connection = connection_find(service, id);
    if (!connection)
        return;
    Venue *venue = connection->venue;
    Player *player = connection_player(connection);
    if (player) {
        room_let_go(venue->room, player);
        room_set_away(venue->room, player, true);
    }
    for (uint32_t i = service->backlogged.count; i-- > 0;)
        if (service->backlogged.items[i] == id)
            list_remove(&service->backlogged, i);
    uint32_t position = list_seek_id(&service->connections, id);
    list_remove(&service->connections, position);
    destroy(service, connection);
    if (venue)
        venue_settle(service, venue);
}

void connections_free(Service *service) {
    list_each (entry, &service->connections)
        destroy(service, entry->connection);
    list_free(&service->connections);
    list_free(&service->backlogged);
}

static Connection *find_or_add(Service *service, uint32_t id, Micros now) {
    Connection *connection = connection_find(service, id);
    if (connection)
        return connection;
    for (Micros age = FORGET_PASSWORD_AFTER / 2; service->connections.count == MAX_CONNECTIONS;
         age /= 2) {
        if (age < MILLISECOND)
            return NULL;
        forget_silent(service, now, age);
    }
    Name name;
    snprintf(name, sizeof name, "connection %u", id);
    connection = memory_zeroed(1, sizeof *connection);
    connection->id = id;
    // A force may outlive the daemon, and must not pass for that of a later run's connection.
    uint64_t key = KEY_CONNECTION | (uint64_t)(service->instance >> 4) << 32 | id;
    connection->presence = presence_create(key, name, now);
    uint32_t position = list_seek_id(&service->connections, id);
    list_insert(&service->connections, position, (ConnectionEntry){id, connection});
    return connection;
}

static bool is_input(const void *body, size_t length) {
    return length && *(const uint8_t *)body == MESSAGE_INPUT;
}

static void serve(Service *service, Connection *connection, const Route *route, const void *body,
                  size_t length) {
    uint64_t sent = service->counters.bytes_sent;
    Micros took = 0;
    if (is_input(body, length))
        member_take_input(service, connection, body, length);
    else
        took = dispatch(service, connection, route, body, length);
    Micros estimate =
        (Micros)(length + service->counters.bytes_sent - sent) / BYTES_PER_MICROSECOND;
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

static bool hold_back(Service *service, Connection *connection, const Route *route,
                      const void *body, size_t length) {
    if (!connection->is_backlogged) {
        if (service->backlogged.count == MAX_BACKLOGGED)
            return false;
        list_push(&service->backlogged, connection->id);
        connection->is_backlogged = true;
    }
    if (is_input(body, length)) {
        service->counters.inputs_ignored += connection->waiting_input.count > 0;
        connection->waiting_input.count = 0;
        buffer_add(&connection->waiting_input, body, length);
        return true;
    }
    if (connection->waiting.count == MAX_WAITING ||
        connection->waiting_bytes + length > MAX_WAITING_BYTES)
        return is_waiting(connection, route, body, length);
    Waiting waiting = {.route = *route};
    buffer_add(&waiting.body, body, length);
    list_push(&connection->waiting, waiting);
    connection->waiting_bytes += length;
    return true;
}

static void hear(Service *service, Connection *connection, const Route *route, Micros now) {
    connection->is_known_open = route->transport->reports_disconnects;
    connection->presence->heard = connection_presence(connection)->heard = now;
    Player *player = connection_player(connection);
    if (player && player->is_away) {
        room_set_away(connection->venue->room, player, false);
        venue_settle(service, connection->venue);
    }
}

void service_receive(Service *service, const Route *route, const void *body, size_t length) {
    Micros now = service_now(service);
    service->counters.messages_received++;
    service->counters.bytes_received += length;
    Connection *connection = find_or_add(service, route->connection, now);
    Error error;
    if (connection)
        hear(service, connection, route, now);
    if (!connection) {
        error_set(&error, ERROR_FULL, "the daemon is at its limit of %d connections",
                  MAX_CONNECTIONS);
    } else if (length > MAX_COMMAND_BYTES) {
        error_set(&error, ERROR_TOO_LARGE, "the command is %zu bytes, past the limit of %d", length,
                  MAX_COMMAND_BYTES);
    } else if (!connection->is_backlogged && !connection_is_overdrawn(connection, now)) {
        serve(service, connection, route, body, length);
        return;
    } else if (hold_back(service, connection, route, body, length)) {
        return;
    } else {
        error_set(&error, ERROR_BUSY,
                  "you are sending commands faster than your share of the daemon allows; wait for "
                  "replies");
    }
    if (!is_input(body, length))
        refuse_unread(service, route, body, length, &error);
}

// Returns whether more is waiting.
static bool serve_one_waiting(Service *service, Connection *connection) {
    if (connection->waiting_input.count) {
        serve(service, connection, NULL, connection->waiting_input.items,
              connection->waiting_input.count);
        connection->waiting_input.count = 0;
    }
    if (connection->waiting.count) {
        Waiting waiting = connection->waiting.items[0];
        list_remove(&connection->waiting, 0);
        connection->waiting_bytes -= waiting.body.count;
        serve(service, connection, &waiting.route, waiting.body.items, waiting.body.count);
        list_free(&waiting.body);
    }
    return connection->waiting.count;
}

// One message each, in turn.
Micros connections_serve_backlog(Service *service) {
    Micros start = service_now(service), now = start;
    IndexList *queue = &service->backlogged;
    for (uint32_t passed = 0; passed < queue->count;) {
        if (now - start >= SLICE)
            return now;
        Connection *connection = connection_find(service, queue->items[0]);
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
