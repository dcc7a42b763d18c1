// Finding and describing players. A pointer to one lasts until the next join or leave.
#pragma once

#include "server/room/state.h"

// NULL if there is none.
Player *roster_player(const Room *room, uint32_t id);
Player *roster_find(const Room *room, const Ref *ref, Error *error);

// The player's mover. 0 if it is gone, or no longer theirs.
uint32_t roster_own_mover(const Room *room, const Player *player);

// {player, name, role, user, seat, team, mover}
json_t *roster_describe(const Room *room, const Player *player);
