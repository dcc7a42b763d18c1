// A hook that is misspelt, or local, raises no error. It is just never called.
#pragma once

#include "server/rules/state.h"

// Logs a warning for each such hook. Call it once the file has run.
void rules_lint(lua_State *lua, const Buffer *source);

// For a `get` that has more pages. It warns once, unless the rules seem to know of `after`.
void rules_lint_paging(Rules *rules);
