// The values of the state that only one player, one team or the rules get.
#pragma once

#include "server/room/state.h"

// `value` may be null, to remove the key.
bool private_state_set(Room *room, const Ref *to, const char *key, json_t *value, Error *error);
void private_state_forget_player(Room *room, uint32_t player);
void private_state_clear(Room *room);
// Takes the reference to what a checkpoint held, or NULL. False if it is malformed.
bool private_state_restore(Room *room, json_t *all);

// A new reference to the shared state, with the values of the rules, the team and the player over
// it, in that order. `player` may be NULL.
json_t *private_state_merge(const Room *room, const Player *player, bool with_rules);
