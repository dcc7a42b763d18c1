// Taking, keeping and losing a place in a room. Each change is journalled, and sent as an event.
#pragma once

#include "server/room/state.h"

bool seats_is_taken(const Room *room, uint32_t seat);
// The name that the next newcomer gets, if it gives this one. It may be `numbered`.
const char *seats_name_for(const Room *room, const char *given, Name numbered);

// Adds a player or a spectator that has been admitted. NULL if it can have no mover.
Player *seats_add(Room *room, const Actor *actor, const Command *command,
                  const Admission *admission, Error *error);
// Takes a player back, with what its new join asks for.
void seats_resume(Room *room, Player *player, const Actor *actor, const Command *command);
void seats_free_player(Player *player);

// Only puts a player on the roster, and in its seat. It is for one that a checkpoint holds.
void seats_admit(Room *room, Player player);

// Gives a seated player the scene's mover for its seat, if the scene has one.
bool seats_spawn_mover(Room *room, Player *player, Error *error);

// These do nothing if there is no change. A spectator is never away.
void seats_set_away(Room *room, Player *player, bool is_away);
void seats_rename(Room *room, Player *player, const char *name);

void seats_leave(Room *room, uint32_t id, LeaveReason reason);

// Marks silent players as away, and unseats those whose time has run out.
void seats_expire(Room *room, Micros now);
