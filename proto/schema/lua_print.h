// Lua's values, for people.
#pragma once

#include <lua.h>

// Pushes what `print` shows of all the arguments, with spaces between. A table is shown as Lua
// would write it, unless it has a __tostring, and is cut short if it is long or deep.
void lua_push_printed(lua_State *lua);
