// Bots that are written in Lua.
#pragma once

#include "client/load/run.h"

Script *script_load(const char *path, uint64_t seed, Error *error);
void script_free(Script *script);
void script_think(Bot *bot, Micros now);
