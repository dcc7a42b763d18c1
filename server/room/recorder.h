// What a recording has besides the journal: what happened, so that playback need not simulate.
#pragma once

#include "server/room/room.h"

// Turns the room's second journal on. Returns the recording's first record.
Buffer recorder_start(Room *room);
void recorder_stop(Room *room);

// Notes the room as it now stands, if that is news. It does nothing for a room that is not
// recorded.
void recorder_capture(Room *room);
void recorder_hear(Room *room, EventKind kind, json_t *fields);

static inline bool recorder_wants(const Room *room, EventKind kind) {
    return room->recorder && DEFAULT_EVENTS >> kind & 1;
}
