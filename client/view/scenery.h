// What stands still, as the op `geometry` gives it.
#pragma once

#include "client/view/screen.h"
#include "proto/schema/keys.h"

typedef struct {
    uint32_t version; // 0 if changes cannot be asked for
    Vec size;
    bool open_edges, takes_aim;
    double max_blow, follow;
    json_t *actions;
    char about[256];
    bool is_replay;
    double first_tick, last_tick; // of a replay
    LIST(WallDef) walls;
    LIST(ZoneDef) zones;
    LIST(LinkDef) links;
    LIST(Vec) zone_labels; // where each zone's name goes
    double longest_link;
} Scenery;

// Adds one page of a reply.
void scenery_read(Scenery *scenery, json_t *page);

// For scenery that was read from changes: copies what they did not replace or remove.
void scenery_inherit(Scenery *scenery, const Scenery *old, json_t *removed);

void scenery_free(Scenery *scenery);

static inline Color color_or(uint32_t color, Color fallback) {
    return color == NO_COLOR ? fallback : color_visible(color);
}
