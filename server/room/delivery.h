// Gets each event to those who may know of it: players, the rules and the recorder.
//
// Players share one set of queues, until the room has a secret. From then on each has its own, so
// that no gap in the numbers of its events tells of one that was not for it.
#pragma once

#include "server/room/state.h"

// room_emit for everyone who knows of what the report is about.
void delivery_emit_report(Room *room, EventKind kind, const Report *report, json_t *fields);

static inline uint64_t last_event_of(const Room *room, const Player *player) {
    return player->events ? player->events->last : room->events.last;
}

// In a room that hides movers, for what is news to one player alone. It takes over `fields`.
void delivery_tell_alone(Room *room, Player *player, EventKind kind, json_t *fields);
