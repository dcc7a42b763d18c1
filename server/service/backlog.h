// The messages that connections have waiting: for their share of time, or for a room to answer
// their earlier ones.
#pragma once

#include "server/service/connections.h"

// Zero it to start.
typedef struct {
    IndexList queue; // the connections to try again, in turn
    size_t bytes;    // of all their commands
} Backlog;

// Returns false if there is no room for it.
bool backlog_add_command(Backlog *backlog, Connection *connection, const Route *route,
                         const void *body, size_t length);

// Returns whether it took the place of an earlier one.
bool backlog_add_input(Backlog *backlog, Connection *connection, const void *body, size_t length);

// Each frees the oldest.
void backlog_drop_command(Backlog *backlog, Connection *connection);
void backlog_drop_input(Backlog *backlog, Connection *connection);

// Queues the connection, if it has anything waiting.
void backlog_wake(Backlog *backlog, Connection *connection);

// For a connection that is about to be removed.
void backlog_forget(Backlog *backlog, Connection *connection);

// The buttons that a binary input holds, or `otherwise` if it does not say.
uint32_t input_buttons(const void *body, size_t length, uint32_t otherwise);
