// What rules can call.
#pragma once

#include <lua.h>

// Defines `room`, `print` and `math.random`.
void rules_open_api(lua_State *lua);
