// What a room tells the clients that predict it.
#pragma once

#include "proto/model/drives.h"
#include "proto/model/traits.h"
#include "server/room/knowledge.h"

// Appends the drives that are not empty, and an empty one for each that has become so since
// `before`. `places` gets each one's place among the `known` movers, or with NULL among all of
// them. The wind's is UINT32_MAX.
void room_list_drives(const Room *room, const KnownMovers *known, const Drives *before,
                      Drives *drives, IndexList *places);

// Returns false if there is no such mover. The shape is borrowed.
bool room_find_traits(const Room *room, uint32_t id, Traits *traits);
