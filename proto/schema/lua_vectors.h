// Vectors in Lua: {3, 4}, or "5@53".
#pragma once

#include <lua.h>

#include "base/vec.h"

// Raises an error if that argument is no vector.
Vec lua_check_vec(lua_State *lua, int argument);
void lua_push_vec(lua_State *lua, Vec v);

// Sets the global table `vec`.
void lua_open_vectors(lua_State *lua);
