// What a bot's script sees of the world, and can do to it. docs/load.md is the reference.
#pragma once

#include <lua.h>

#include "client/load/run.h"

// The bot that the functions are about: NULL while a file loads. It lies in the state's extra
// space.
typedef struct {
    Bot *bot;
    Random *random;
    Micros deadline;
} ScriptTurn;

static inline ScriptTurn *script_turn(lua_State *lua) {
    return *(ScriptTurn **)lua_getextraspace(lua);
}

// Sets the global table `world`.
void script_open_world(lua_State *lua);
// Brings the bot's table, which is on top of the stack, up to date.
void script_describe_bot(lua_State *lua, Bot *bot, Micros now);
