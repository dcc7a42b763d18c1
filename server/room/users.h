// The users behind a room's players. The host keeps their accounts, and the room has only a copy of
// each player's profile, for its rules to read. Their changes come out in RoomOutput.
#pragma once

#include "server/room/room.h"

// These two also find a player who has just left, until the output is taken.

bool room_find_user(const Room *room, const Ref *player, User user, Name name, Error *error);
// Borrowed. NULL if there is no such player.
json_t *room_profile(const Room *room, const Ref *ref);

// For the rules' own changes. `profile` may be NULL, and `value` null, to remove the key.

bool profile_has_space(json_t *profile, const char *key, json_t *value);
// Changes the room's copies at once, ahead of the store.
void room_change_profile(Room *room, const char *user, const char *key, json_t *value);

// What the host tells the room.

// For a player that a recovery has brought back.
void room_set_profile(Room *room, uint32_t id, json_t *profile);
// Changes come in the order in which they were stored, the room's own among them. `value` may be
// NULL, to remove the key.
void room_take_profile_change(Room *room, const char *user, const char *key, json_t *value,
                              bool is_own);
void room_evict_user(Room *room, const char *user);
// The answer to the rules' `board`.
void room_take_board(Room *room, json_t *board);
// While they are, the rules' requests are refused.
void room_set_accounts_behind(Room *room, bool are_behind);
