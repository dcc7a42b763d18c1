// How a behaviour tells what its bot wants.
#pragma once

#include "client/load/run.h"

// Holds a force until the bot next thinks.
void bot_want(Bot *bot, HoldKind kind, uint32_t mover, Vec value);

// Holds an action's button, and an aim, for as long. Returns false if the scene lacks the action.
bool bot_press(Bot *bot, const char *action);
void bot_aim(Bot *bot, Vec point);

void bot_say(Bot *bot, json_t *data);

// Its own mover, or else a shared one. 0 if there is neither.
uint32_t bot_mover(Bot *bot);
