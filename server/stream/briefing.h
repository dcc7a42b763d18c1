// What one predicting client alone is told: the traits that it asks for, the scenery, and its
// cooldowns.
#pragma once

#include "proto/model/scenery.h"
#include "server/room/knowledge.h"

// Zero it to start.
typedef struct {
    IndexList wanted; // movers' ids, in rising order
    uint32_t pages;   // of scenery, so far
    bool has_begun, is_complete;
    uint32_t after;   // the last id in a page, until it is complete
    uint32_t version; // of the geometry, when the first page or the last change went
    Setting setting;
    uint64_t ready[MAX_ACTIONS];
} Briefing;

void briefing_take_requests(Briefing *briefing, const Input *input);
bool briefing_has_news(const Briefing *briefing, Room *room, const PlayerInfo *player);

// Appends its sections, using `scratch`.
void briefing_write(Briefing *briefing, Room *room, const PlayerInfo *player, bool keyframe,
                    Buffer *scratch, Buffer *out);
