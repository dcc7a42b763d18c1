// What one player may know of a room: its movers, geometry, state and events. A stream reads the
// room through these alone, once the room hides anything from its player.
//
// A player that has left knows of no mover.
#pragma once

#include "server/room/players.h"
#include "server/room/sight_grid.h"

// sight.c

// Whether the room has a `sight` or a `visible_to`, and the player is no admin.
bool room_hides_movers_from(const Room *room, const PlayerInfo *player);
// By id.
void room_list_known_movers(Room *room, uint32_t id, KnownMovers *known);
// As instance_find, to which a mover that the actor may not know of does not exist.
Mover *room_find_known_mover(Room *room, const Actor *actor, const Ref *ref, Error *error);

// known_geometry.c. A link is known while both its movers are, so each player has versions of the
// geometry of its own.

uint32_t room_known_geometry_version(Room *room, const PlayerInfo *player);
// These are as of that version. The first is as room_geometry_changes.
bool room_known_geometry_changes(Room *room, const PlayerInfo *player, uint32_t since,
                                 IndexList *ids);
bool room_geometry_is_known(Room *room, const PlayerInfo *player, uint32_t id);

// private_state.c

// The shared state, with the player's own values in it. It changes with the sum of the room's
// `state_version` and the player's.
const Buffer *room_known_state_text(Room *room, uint32_t id);

// delivery.c

uint64_t room_last_event(const Room *room, uint32_t player);
// As events_write, for all of a player's events.
uint64_t room_write_events(const Room *room, const PlayerInfo *player, uint64_t cursor,
                           uint64_t until, size_t byte_limit, Buffer *out);
