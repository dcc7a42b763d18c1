// How rules and a recorder attach to a room. Each puts one of these structs first in its own.
#pragma once

#include "server/room/room.h"

// Rules change the room only through room_execute.
typedef struct RoomRules {
    uint32_t event_kinds; // a bit for each kind that they want

    // An event has happened. It may be in the middle of a command, so they only note it.
    void (*on_event)(struct RoomRules *rules, EventKind kind, json_t *fields);

    // Whether an event may be sent. It is asked for `chat`.
    bool (*allow)(struct RoomRules *rules, EventKind kind, json_t *fields, Micros now);

    // A command or a tick is over, so they may now act on what they have noted.
    void (*run)(struct RoomRules *rules, bool after_tick, Micros now);
    size_t (*memory)(const struct RoomRules *rules);
    void (*destroy)(struct RoomRules *rules);
} RoomRules;

// Takes over `rules`, which may be NULL, in place of any that the room has. Then it sends the event
// `start` with this reason.
void room_set_rules(Room *room, RoomRules *rules, const char *reason);

// Whether room_execute takes this op in a live room.
bool room_runs(Op op);

// A player's {buttons, aim, seen}, or NULL if there is no such player.
json_t *room_describe_input(const Room *room, const Ref *player);

Clock room_clock(const Room *room);
void room_count_rule_error(Room *room);

// Whether the rules have stored a table with integer keys. The room keeps this for them, since it
// must outlast a restart: see LuaKeys.
bool room_has_integer_keys(const Room *room);
void room_note_integer_keys(Room *room);

// An observer changes nothing.
typedef struct RoomObserver {
    uint32_t event_kinds;

    // For the events that are sent to everyone.
    void (*on_event)(struct RoomObserver *observer, EventKind kind, json_t *fields);
    void (*before_tick)(struct RoomObserver *observer);
} RoomObserver;

// The caller keeps it, and sets NULL before freeing it.
void room_set_observer(Room *room, RoomObserver *observer);
