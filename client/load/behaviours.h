// The kinds of bot, and which bots are of which.
#pragma once

#include "client/load/plan.h"

bool behaviours_parse(Plan *plan, Error *error);
void behaviours_deal(const Plan *plan, const BotBehaviour **dealt, uint32_t count);
