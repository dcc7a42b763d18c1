// How a behaviour tells what its bot wants.
#pragma once

#include "client/load/run.h"

// Holds a force until the bot next thinks.
void bot_want(Bot *bot, HoldKind kind, uint32_t mover, Vec value);

// Its own mover, or else a shared one. 0 if there is neither.
uint32_t bot_mover(Bot *bot);
