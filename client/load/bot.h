// One bot, from its connection to its last input.
#pragma once

#include "client/load/run.h"

void bot_init(Bot *bot, Crew *crew, uint32_t index);
void bot_free(Bot *bot);

// Returns when it next has something to do.
Micros bot_work(Bot *bot, Micros now);
