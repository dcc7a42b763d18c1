// Commands, and the things that they name, from Lua.
#pragma once

#include "proto/schema/command.h"
#include "proto/schema/lua_values.h"

// The message for an op, from the table or nil at that index. `keys` is as for lua_to_json.
json_t *lua_to_message(lua_State *lua, int index, Op op, LuaKeys *keys, Error *error);

// An id or a name. For nil, or one that nothing could have, it is none.
Ref lua_check_ref(lua_State *lua, int index);
