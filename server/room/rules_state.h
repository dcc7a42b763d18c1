// The inside of a room's rules, shared by rules.c and rules_api.c.
#pragma once

#include "server/room/rules.h"
#include "server/room/sandbox.h"

// There is a hook for each kind of event but `error`, whose place on_tick takes.
#define HOOK_TICK EVENT_ERROR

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
    bool is_loaded, wants_reset;
    EventKind hook; // that is running
    Micros now;

    LIST(Happening) queue;
    Micros rests_until[EVENT_KIND_COUNT]; // after a hook ran past its budget
    json_t *held;                         // on its way into Lua, where an error would leak it

    Allowance complaints;
    Fault last_complaint;
    Micros complained;
};

// rules_api.c: defines `room`, `print` and `math.random`.
void rules_open_api(lua_State *lua);
