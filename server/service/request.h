// A command, with all that is known of who gave it, as the service's own handlers get it.
#pragma once

#include "server/service/state.h"

typedef struct {
    Service *service;
    Connection *connection;
    HostedRoom *hosted; // the room that it is for; NULL if it needs none and none is open
    const Command *command;
    Actor actor;
    ReplyTo *reply_to;
    bool is_deferred; // the handler has taken over `reply_to`, and will answer later
    json_t *results;
    Error *error;
} Request;

typedef bool RequestHandler(Request *request);

// How rooms know a connection. A force may outlive the daemon in its data folder, and must not then
// pass for that of a later run's connection with the same id.
static inline uint64_t connection_key(const Service *service, uint32_t id) {
    return (uint64_t)(service->run_id >> 4) << 32 | id;
}
