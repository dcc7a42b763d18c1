// A room's size, medium and geometry, as a predicting client is sent them: a page at a time, and
// then as changes. docs/prediction-stream.md gives the bytes.
#pragma once

#include "base/rows.h"
#include "physics/world.h"

typedef struct {
    WorldDef world;
    double max_blow;
} Setting;

typedef struct {
    Rows walls, zones, links;
} SceneryCoder;

bool settings_equal(const Setting *a, const Setting *b);

// Pages are numbered from 1. A first one voids all before it. `setting` is NULL if it has not
// changed.
SceneryCoder scenery_start_page(uint32_t page, bool is_first, const Setting *setting, Buffer *out);

// Appends the wall, zone or link with this id, or that there is none.
void scenery_write_item(SceneryCoder *coder, const World *world, uint32_t id, Buffer *out);

// Appends that there is none, whatever the world has.
void scenery_write_removal(uint32_t id, Buffer *out);

// `completes` says that the client now has everything.
void scenery_end_page(bool completes, Buffer *out);

// Zero it to start.
typedef struct {
    uint32_t page; // the last; 0 if it needs a first one
    bool is_complete;
    uint32_t version; // rises when anything but the links changes
    uint32_t points;  // of the walls and zones, and one for each
    Setting setting;
    LIST(WallDef) walls;
    LIST(ZoneDef) zones;
    LIST(LinkDef) links;
} Scenery;

// After a page that is malformed or out of turn, it needs a first one again.
void scenery_take_page(Scenery *scenery, Reader in);
void scenery_clear(Scenery *scenery);
