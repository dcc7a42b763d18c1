// JSON values in Lua, and Lua values as JSON.
#pragma once

#include <lua.h>

#include "proto/json.h"
#include "proto/random.h"

// Lists become sequences, null becomes nil, and whole numbers become integers.
void lua_push_json(lua_State *lua, json_t *value);

// A table whose keys are 1 to n is a list, and so is an empty one. An object's keys are sorted, as
// Lua's own order differs from run to run. It raises no Lua error.
json_t *lua_to_json(lua_State *lua, int index, Fault *fault);

// What math.random does with the arguments on the stack, but drawing from `random`.
int lua_draw_random(lua_State *lua, Random *random);
