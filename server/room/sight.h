// Which movers a client may know of.
#pragma once

#include "server/room/knowledge.h"
#include "server/room/state.h"

// One client's view of the room. It lasts until the room next changes.
typedef struct {
    Room *room;
    bool sees_all;
    Player *player; // NULL for a client that has not joined
} Vision;

static inline Vision vision_of_player(Room *room, Player *player) {
    return (Vision){room, !room->instance->hides_movers || player->listener.is_admin, player};
}

Vision vision_of(Room *room, const Actor *actor);

bool vision_knows(const Vision *vision, uint32_t mover);
// For a mover that the world has just removed at that place, and the instance still has.
bool vision_knew(const Vision *vision, const Mover *mover, Vec at, float radius);
bool vision_knows_link(const Vision *vision, const LinkDef *link);
// By id.
void vision_list(const Vision *vision, KnownMovers *known);
// Leaves only the poses of the movers that it knows of now, and could see then.
void vision_filter_poses(const Vision *vision, PastPoses *poses);
// Takes `mover` out of a player's description, unless that mover is known.
void vision_censor_player(const Vision *vision, json_t *described);
