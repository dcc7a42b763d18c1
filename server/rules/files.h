// Running the file of the rules, and those that it requires.
#pragma once

#include "server/rules/state.h"

// Runs the rules' own, with `require` defined.
void files_run(lua_State *lua);

// Lua cuts a long path short, so it is told only a file's name, and the folder is put back here.
void files_place_error(const Rules *rules, Error *error);
