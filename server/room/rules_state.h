// The inside of a room's rules, shared by rules.c and rules_api.c.
#pragma once

#include "proto/schema/lua_values.h"
#include "server/room/rules.h"
#include "server/room/sandbox.h"

// A hook is known by its kind of event. `error` has none, so on_tick takes its place.
#define HOOK_TICK EVENT_ERROR

// NULL for a kind that has no hook.
extern const char *const hook_names[EVENT_KIND_COUNT];

// After a hook has run past its budget, it is passed over for a while.
typedef struct {
    EventKind hook;
    uint32_t player; // if not 0, only for what this player says
    uint64_t until;  // a tick
} Rest;

typedef struct {
    EventKind hook;
    json_t *fields;
} Happening;

struct Rules {
    Room *room;
    Sandbox sandbox;
    char path[PATH_BYTES];
    Random random;
    Presence *presence;
    uint32_t hooks; // a bit for each that is defined
    bool is_loaded, is_in_tick, wants_reset, reset_clears;
    EventKind hook; // that is running
    Micros now;

    LIST(Happening) queue;
    LIST(Rest) rests;
    json_t *held; // on its way into Lua, where an error would leak it

    TokenBucket complaints;
    Error last_complaint;
    Micros complained;
};

static inline LuaKeys rules_keys(const Rules *rules) {
    return rules->room->has_integer_keys ? KEYS_AS_INTEGERS : KEYS_AS_TEXT;
}

// rules_lint.c: warns of hooks that will never be called, once the file has run.
void rules_lint(lua_State *lua, const Buffer *source);

// rules_api.c: defines `room`, `print` and `math.random`.
void rules_open_api(lua_State *lua);
