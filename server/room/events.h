// A room's latest events, kept as JSON until every player has confirmed them.
#pragma once

#include "proto/schema/command.h"

#define FOR_EVERYONE 0U
#define FOR_ADMINS UINT32_MAX         // and for everyone in a room that shows its errors
#define FOR_REFEREES (UINT32_MAX - 1) // spectators with the admin right

typedef struct {
    uint64_t seq, tick;
    uint32_t audience; // one of those three, or a player
    uint32_t length;
    char *text;
} Event;

// Each kind has a queue of its own, so that a flood of one cannot push out another.
typedef struct {
    Event *ring;
    uint32_t capacity, first, count;
    uint64_t lost; // how many it has dropped for want of room, since all its readers last kept up
    Event newest_lost; // without its text
} EventQueue;

// Sequence numbers start at 1. A cursor is the number of the last event that a reader has.
typedef struct {
    uint64_t last;
    uint32_t backlog; // the most of one kind that it holds
    size_t bytes;
    EventQueue queues[EVENT_KIND_COUNT];
} Events;

typedef struct {
    uint32_t player;
    uint32_t kinds; // a bit for each EventKind
    bool is_admin, sees_errors, referee;
} Listener;

bool listener_is_among(Listener listener, uint32_t audience);

// `fields` are the event's own, as the text of an object.
void events_add(Events *events, EventKind kind, uint32_t audience, uint64_t tick,
                const Buffer *fields);

// Tells the readers of a kind that some of it was never made.
void events_add_gap(Events *events, EventKind kind, uint64_t tick);

// Forgets those of a kind that all its readers have.
void events_confirm(Events *events, EventKind kind, uint64_t cursor);

// Forgets them all. Their numbers go on.
void events_clear(Events *events);

// For those that are on the heap. They may be NULL.
void events_destroy(Events *events);
// The number of the newest of a kind that is held, or 0.
uint64_t events_newest(const Events *events, EventKind kind);

// All that are held, as bytes. They are read into a zeroed Events that has its `backlog`.
void events_save(const Events *events, Buffer *out);
void events_load(Events *events, Reader *in);

// Appends, separated by commas, the listener's events after `cursor` up to `until`, stopping once
// `byte_limit` is passed. Returns the new cursor.
uint64_t events_write(const Events *events, Listener listener, uint64_t cursor, uint64_t until,
                      size_t byte_limit, Buffer *out);
