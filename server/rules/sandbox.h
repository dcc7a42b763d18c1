// A Lua state that can reach no file or process, and can neither run long nor grow large.
#pragma once

#include <lua.h>

#include "base/clock.h"
#include "base/error.h"

// Lua 5.5 allocates long strings in a way that the limit on their size cannot see.
_Static_assert(LUA_VERSION_NUM == 504, "the sandbox needs Lua 5.4");

enum { MAX_LUA_BYTES = 32 << 20, MAX_LUA_STRING_BYTES = 256 << 10 };

// Steps are Lua's instructions, plus estimates of the work done in C. They stop a script at the
// same place on every machine. The time limit is a backstop for work that the estimates miss.
typedef struct {
    double steps;
    Micros time;
    bool was_forgiven;
} Budget;

typedef struct {
    lua_State *lua;
    void *owner;
    Clock clock;
    Budget left;
    Micros last_look;
    size_t bytes;
    bool has_long_string;
    const char *entry;
    const char *overrun; // why the running call must end, or NULL
} Sandbox;

// The state starts empty: see sandbox_open_library. It must stay where it is until it is closed.
void sandbox_open(Sandbox *sandbox, Clock clock, void *owner);
void sandbox_close(Sandbox *sandbox);

static inline Sandbox *sandbox_of(lua_State *lua) {
    return *(Sandbox **)lua_getextraspace(lua);
}

// Calls `body`, with `context` as its one argument, and takes what it used from `budget`. An
// error's message starts with FILE:LINE where Lua can tell, and ends with the calls that led there.
// `entry` is the name of the Lua function that `body` calls, or NULL if it runs a file.
bool sandbox_run(Sandbox *sandbox, const char *entry, lua_CFunction body, void *context,
                 Budget *budget, Error *error);

// Raises an error, which no pcall can keep in, if that is more than the budget has.
void sandbox_spend(lua_State *lua, double steps);

// sandbox_library.c: the parts of the standard library that are safe, or can be made so.
void sandbox_open_library(lua_State *lua);

// sandbox_patterns.c: adds find, match, gmatch and gsub to the table on top of the stack.
void sandbox_add_pattern_functions(lua_State *lua);
