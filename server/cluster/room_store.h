// Redis as a Store. Each room is one string there, of its latest image and the entries since, so
// that any daemon can take it.
#pragma once

#include "server/cluster/state.h"

bool room_store_is_ready(const RoomStore *rooms);
// Appends the requests of the write, if one is ready.
void room_store_send(RoomStore *rooms, Buffer *out);
// Ends the write that was sent, or with a `failure` also one that is ready.
void room_store_end(RoomStore *rooms, const char *failure, bool may_have_landed);
