// How rules and a recorder attach to a room, and what they may read of it. Each puts one of these
// structs first in its own.
#pragma once

#include "server/room/room.h"

// In `to`, it stands for the rules, so no team has this name.
#define RULES_NAME "rules"

#define RULES_FAILED_TO_ADMIT "the room's rules could not decide whether to let you in"

// What the rules may choose for a newcomer.
typedef struct {
    uint32_t seat; // NO_SEAT: the first that is free
    Name team;
} Admission;

// Rules change the room only through room_execute.
typedef struct RoomRules {
    uint32_t event_kinds; // a bit for each kind that they want

    // An event has happened. It may be in the middle of a command, so they only note it.
    void (*on_event)(struct RoomRules *rules, EventKind kind, json_t *fields);

    // Whether an event may be sent. It is asked for `chat`.
    bool (*allow)(struct RoomRules *rules, EventKind kind, json_t *fields, Micros now);

    // Whether a newcomer may join. If not, the error is for the newcomer to read.
    bool (*admit)(struct RoomRules *rules, json_t *fields, Micros now, Admission *admission,
                  Error *error);
    // The answer to their `board`, which they note as they do an event.
    void (*on_board)(struct RoomRules *rules, json_t *board);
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

// A new reference to the state as a player, a team or "rules" has it.
json_t *room_state_for(const Room *room, const Ref *who);
// Whether `reset` can go to that level.
bool room_has_level(const Room *room, const char *name, Error *error);
// What math.random draws from.
Random *room_dice(Room *room);

// A list of {name, left, every, data}, with times in seconds.
json_t *room_describe_timers(const Room *room);
// As the op `players` gives it to an admin, or NULL if there is no such player.
json_t *room_describe_member(const Room *room, const Ref *ref, Micros now);
// Appends the ids of the movers that have all of the filter's `kind`, `zone` and `owner`. A kind
// that no level defines draws a warning, once.
bool room_select_movers(Room *room, json_t *filter, IndexList *ids, Error *error);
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

// Gathers the events of some kinds, whoever they are for.
typedef struct {
    uint32_t kinds;
    size_t bytes_left; // past that, they are only counted
    json_t *events;    // a list
    uint64_t missed;
} EventTap;

// As with an observer.
void room_set_tap(Room *room, EventTap *tap);
