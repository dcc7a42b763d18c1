// A room's latest events, kept as JSON until every player has confirmed them.
#pragma once

#include "proto/schema/command.h"

#define FOR_EVERYONE 0U
#define FOR_ADMINS UINT32_MAX         // and for everyone in a room that shows its errors
#define FOR_REFEREES (UINT32_MAX - 1) // spectators with the admin right

typedef struct {
    EventKind kind;
    uint32_t audience; // one of those three, or a player
    uint64_t tick;
    char *text;
} Event;

// Sequence numbers start at 1. A cursor is the number of the last event that a reader has.
typedef struct {
    uint64_t dropped, last; // the events held are those after `dropped`, up to `last`
    Event *ring;
    uint32_t capacity;
} Events;

typedef struct {
    uint32_t player;
    uint32_t kinds; // a bit for each EventKind
    bool sees_errors, referee;
} Listener;

// `fields` are the event's own.
void events_add(Events *events, EventKind kind, uint32_t audience, uint64_t tick, json_t *fields);
void events_drop_until(Events *events, uint64_t cursor);
void events_free(Events *events);

// Appends, separated by commas, the listener's events after `cursor` up to `until`, stopping once
// `byte_limit` is passed. Returns the new cursor.
uint64_t events_write(const Events *events, Listener listener, uint64_t cursor, uint64_t until,
                      size_t byte_limit, Buffer *out);
