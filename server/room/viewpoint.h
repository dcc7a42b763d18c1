// What a player says that its screen showed, held to what can be true.
#pragma once

#include "server/room/state.h"

// Call it once the player holds the input's buttons.
void viewpoint_take(const Room *room, Player *player, const ButtonInput *input);
