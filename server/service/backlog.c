#include "server/service/backlog.h"

#include "proto/wire/messages.h"

// Of one connection
enum { MAX_WAITING = 4096, MAX_WAITING_BYTES = 256 * 1024, MAX_WAITING_INPUTS = 64 };

// Past this in all, only a connection that has little waiting may add to it.
enum { MAX_ALL_BYTES = 64 << 20, LITTLE_BYTES = 2048 };

static bool has_room(const Backlog *backlog, const Connection *connection, size_t length) {
    return connection->waiting_bytes + length <=
           (backlog->bytes < MAX_ALL_BYTES ? MAX_WAITING_BYTES : LITTLE_BYTES);
}

static Buffer keep(Backlog *backlog, Connection *connection, const void *body, size_t length) {
    connection->waiting_bytes += length;
    backlog->bytes += length;
    return (Buffer){memory_copy(body, length), (uint32_t)length, (uint32_t)length};
}

static void release(Backlog *backlog, Connection *connection, Buffer *body) {
    connection->waiting_bytes -= body->count;
    backlog->bytes -= body->count;
    list_free(body);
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

bool backlog_add_command(Backlog *backlog, Connection *connection, const Route *route,
                         const void *body, size_t length) {
    if (connection->waiting.count == MAX_WAITING || !has_room(backlog, connection, length))
        return is_waiting(connection, route, body, length);
    list_push(&connection->waiting,
              (WaitingMessage){*route, keep(backlog, connection, body, length)});
    backlog_wake(backlog, connection);
    return true;
}

uint32_t input_buttons(const void *body, size_t length, uint32_t otherwise) {
    Reader reader = reader_of(body, length);
    Input input;
    return input_read(&reader, &input) && input.has_buttons ? input.buttons : otherwise;
}

// An input holds all that the player does, so it takes the place of the last, unless that one
// pressed or released a button.
bool backlog_add_input(Backlog *backlog, Connection *connection, const void *body, size_t length) {
    uint32_t count = connection->waiting_inputs.count;
    bool replaces = false;
    if (count) {
        WaitingInput *last = &connection->waiting_inputs.items[count - 1];
        replaces = last->buttons == (count > 1 ? last[-1].buttons : connection->buttons) ||
                   count == MAX_WAITING_INPUTS || !has_room(backlog, connection, length);
        if (replaces)
            release(backlog, connection,
                    &connection->waiting_inputs.items[--connection->waiting_inputs.count].body);
    }
    list_push(&connection->waiting_inputs,
              (WaitingInput){keep(backlog, connection, body, length),
                             input_buttons(body, length, connection->buttons)});
    backlog_wake(backlog, connection);
    return replaces;
}

void backlog_drop_command(Backlog *backlog, Connection *connection) {
    release(backlog, connection, &connection->waiting.items[0].body);
    list_remove(&connection->waiting, 0);
    if (!connection->waiting.count)
        list_free(&connection->waiting);
}

void backlog_drop_input(Backlog *backlog, Connection *connection) {
    release(backlog, connection, &connection->waiting_inputs.items[0].body);
    list_remove(&connection->waiting_inputs, 0);
}

void backlog_wake(Backlog *backlog, Connection *connection) {
    if (connection->is_queued || !has_backlog(connection))
        return;
    connection->is_queued = true;
    list_push(&backlog->queue, connection->id);
}

void backlog_forget(Backlog *backlog, Connection *connection) {
    if (connection->is_queued)
        list_remove_value(&backlog->queue, connection->id);
    backlog->bytes -= connection->waiting_bytes;
}
