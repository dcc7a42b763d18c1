// A hook that is misspelt, or local, raises no error. It is just never called.
#pragma once

#include <lua.h>

#include "base/buffer.h"

// Logs a warning for each such hook. Call it once the file has run.
void rules_lint(lua_State *lua, const Buffer *source);
