// JSON values in Lua, and Lua values as JSON.
#pragma once

#include <lua.h>

#include "base/random.h"
#include "proto/schema/json.h"

// JSON's keys are all text, so {[3] = true} and {["3"] = true} are one and the same object. This
// says which of the two it becomes again.
typedef enum {
    KEYS_AS_TEXT,
    KEYS_AS_INTEGERS, // and looking one up by its text finds it too
} LuaKeys;

// Lists become sequences, null becomes nil, and whole numbers become integers.
void lua_push_json(lua_State *lua, json_t *value, LuaKeys keys);

// A table whose keys are 1 to n is a list, and so is an empty one. Any other is an object, and if
// one has an integer key, `*keys` becomes KEYS_AS_INTEGERS. An object's keys are sorted, as Lua's
// own order differs from run to run. It raises no Lua error.
json_t *lua_to_json(lua_State *lua, int index, LuaKeys *keys, Error *error);

// What math.random does with the arguments on the stack, but drawing from `random`.
int lua_draw_random(lua_State *lua, Random *random);
