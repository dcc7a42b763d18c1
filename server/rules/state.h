// The data of a room's rules. Only this folder's files include it.
#pragma once

#include "base/token_bucket.h"
#include "proto/schema/lua_values.h"
#include "server/room/hooks.h"
#include "server/rules/hook_names.h"
#include "server/rules/sandbox.h"

// After a hook has run past its budget, it is skipped for a while.
typedef struct {
    Hook hook;
    uint32_t player; // if not 0, it is skipped only for what this player says
    uint64_t until;  // a tick
} Suspension;

typedef struct {
    Hook hook;
    json_t *fields;
} QueuedEvent;

typedef struct {
    RoomRules attachment; // first, so that the room's calls can find the rest
    Room *room;
    Sandbox sandbox;
    Scene *scene;   // a reference
    uint32_t hooks; // a bit for each that is defined
    bool is_loaded, is_in_tick, has_paged;
    json_t *reset;    // or a restore, which waits until the hooks have returned; or NULL
    Hook hook;        // the one that is running
    uint32_t speaker; // the player who caused it, or 0
    Micros now;

    LIST(QueuedEvent) queue;
    LIST(Suspension) suspensions;
    json_t *held;       // a value on its way into Lua. It is kept here since an error would leak it
    IndexList selected; // the same

    TokenBucket reports;
    Error last_report;
    Micros reported_at;
} Rules;

static inline LuaKeys rules_keys(const Rules *rules) {
    return room_has_integer_keys(rules->room) ? KEYS_AS_INTEGERS : KEYS_AS_TEXT;
}

static inline Actor rules_actor(const Rules *rules) {
    return (Actor){ACTOR_RULES, .admin = true, .now = rules->now};
}
