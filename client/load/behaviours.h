// The kinds of bot, and which bots are of which.
#pragma once

#include "client/load/run.h"

bool behaviours_parse(Run *run, Error *error);
const BotBehaviour *behaviours_deal(Run *run, uint32_t index);
