// The replies to `hello`, `rooms`, `nodes` and `stats`.
#pragma once

#include "server/service/state.h"

json_t *describe_daemon(const Service *service, bool is_admin);
json_t *describe_room(const HostedRoom *hosted, bool is_admin);
json_t *describe_nodes(const Service *service);
json_t *describe_rooms(const Service *service, const Connection *connection, bool is_admin);

// `hosted` may be NULL.
json_t *describe_stats(const Service *service, const HostedRoom *hosted, bool with_histogram,
                       bool is_admin);
