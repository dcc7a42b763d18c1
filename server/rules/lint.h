// A hook that is misspelt, or local, raises no error. It is just never called.
#pragma once

#include "server/rules/state.h"

// Logs a warning for each such hook, in the rules or in a file that they require. Call it once they
// have run.
void rules_lint(lua_State *lua);

// For a `get` that has more pages. It warns once, unless the rules seem to know of `after`.
void rules_lint_paging(Rules *rules);
