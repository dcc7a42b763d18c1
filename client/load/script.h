// Bots that are written in Lua.
#pragma once

#include "client/load/run.h"

// Reads the file, and runs it once to see that it defines `think`.
bool script_compile(const char *path, Buffer *compiled, Error *error);

// Adds what the bot's script needs to the fields of its join.
void script_join(Bot *bot, json_t *fields);
void script_think(Bot *bot, Micros now);

// `scripts` may be NULL.
void scripts_free(Scripts *scripts);
