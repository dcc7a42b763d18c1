// Plays a recording as a room. Its world is never stepped: each frame puts the movers where they
// were, so every op that reads, and both streams, work as they do in a live room.
#pragma once

#include "server/room/room.h"
#include "server/store/records.h"

// Takes over the file, even on failure. The room is named after `path`.
Room *replay_open(RecordFile *file, const char *path, RoomOptions options, Error *error);
