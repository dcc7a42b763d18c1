// Taking, keeping and losing a place in a room. Each change is journalled, and sent as an event.
#pragma once

#include "server/room/state.h"

// Adds a player or a spectator, or takes back the one that the command resumes. NULL if refused.
Player *seats_join(Room *room, const Actor *actor, const Command *command, Error *error);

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
