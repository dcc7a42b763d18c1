// Bringing a room back from its entries, whether a data folder or Redis has kept them. It touches
// nothing but the room, so any thread may do it.
#pragma once

#include "server/room/room.h"
#include "server/store/store.h"

typedef struct {
    RoomOptions options;
    uint32_t format;
    uint32_t engine;  // that wrote the last image
    uint64_t refused; // commands that no longer apply
} Recovery;

// Takes the body of an entry, after its room's name. One that opens a room needs `*room` to be
// NULL, and one that changes it needs it not to be. Returns false if it is malformed.
bool stored_room_apply(Recovery *recovery, Room **room, const char *name, StoredKind kind,
                       Reader *in);

// The rules may have been mended meanwhile, as long as the scene is the same. But a match finishes
// on the version that it began with. Returns whether the room has taken the scene.
bool stored_room_offer_scene(Room *room, Scene *offered);

// Its rules answer `recover` in its first turn.
void stored_room_start_rules(Room *room);
