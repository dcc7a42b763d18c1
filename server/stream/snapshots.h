// What one client's next snapshot says, in either format.
#pragma once

#include "server/stream/state.h"

// Each appends a snapshot and marks it as sent. It returns false instead if there is nothing new to
// tell, unless `even_if_stale`.
bool snapshot_write_binary(Stream *stream, const PlayerInfo *player, bool even_if_stale,
                           Buffer *out);
bool snapshot_write_json(Stream *stream, const PlayerInfo *player, bool even_if_stale, Buffer *out);
