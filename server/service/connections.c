#include "server/service/connections.h"

#include "proto/schema/limits.h"

// nanomsg reports no disconnects. This outlasts a cooked REQ's resend, which comes after a minute.
#define FORGET_AFTER (90 * SECOND)

// One that gave the password may still be open, and need not give it again.
#define FORGET_PASSWORD_AFTER ((Micros)24 * 3600 * SECOND)

Connection *connections_find(const Connections *connections, uint32_t id) {
    const ConnectionEntry *entry = list_find_id(connections, id);
    return entry ? entry->connection : NULL;
}

static void destroy(Connection *connection) {
    list_each (waiting, &connection->waiting)
        list_free(&waiting->body);
    list_free(&connection->waiting);
    list_each (waiting, &connection->waiting_inputs)
        list_free(&waiting->body);
    list_free(&connection->waiting_inputs);
    reply_cache_release(connection->replies);
    free(connection);
}

static Micros patience_with(const Connection *connection) {
    if (connection->is_known_open)
        return FOREVER;
    return connection->proved_password ? FORGET_PASSWORD_AFTER : FORGET_AFTER;
}

// Forgets those without a seat that have been silent for their time, or for `at_most`.
static void forget_silent(Connections *connections, Micros now, Micros at_most) {
    uint32_t kept = 0;
    list_each (entry, connections) {
        Connection *connection = entry->connection;
        if (!connection->room && !connection->commands_away && !has_backlog(connection) &&
            now - connection->heard >= sooner(patience_with(connection), at_most))
            destroy(connection);
        else
            connections->items[kept++] = *entry;
    }
    connections->count = kept;
}

Connection *connections_find_or_add(Connections *connections, uint32_t id, Micros now) {
    Connection *connection = connections_find(connections, id);
    if (connection)
        return connection;
    for (Micros age = FORGET_PASSWORD_AFTER / 2; connections->count == MAX_CONNECTIONS; age /= 2) {
        if (age < MILLISECOND)
            return NULL;
        forget_silent(connections, now, age);
    }
    connection = memory_zeroed(1, sizeof *connection);
    *connection = (Connection){.id = id, .heard = now, .replies = reply_cache_create()};
    uint32_t position = list_seek_id(connections, id);
    list_insert(connections, position, (ConnectionEntry){id, connection});
    return connection;
}

void connections_remove(Connections *connections, Connection *connection) {
    uint32_t position = list_position_of_id(connections, connection->id);
    list_remove(connections, position);
    destroy(connection);
}

void connections_free(Connections *connections) {
    list_each (entry, connections)
        destroy(entry->connection);
    list_free(connections);
}

void connections_expire(Connections *connections, Micros now) {
    forget_silent(connections, now, FOREVER);
}

uint32_t connections_heard_lately(const Connections *connections, Micros now) {
    uint32_t count = 0;
    list_each (entry, connections)
        count += entry->connection->heard > now - FORGET_AFTER;
    return count;
}

void connection_charge(Connection *connection, Micros cost) {
    connection->work.debt += (double)cost;
}

bool connection_is_overdrawn(Connection *connection, Micros now) {
    return share_left(&connection->work, now) < 0;
}
