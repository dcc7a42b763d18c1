// Where the movers were in the latest ticks, for queries that look back.
#pragma once

#include "server/scene/instance.h"

typedef struct {
    uint32_t id;
    uint16_t teleports;
    uint16_t secrecy; // 0 without a `visible_to`. It changes with that, and with the owner
    FloatVec at;
    float angle;
} Sighting;

typedef LIST(Sighting) Sightings; // by id

// Zero it to start.
typedef struct {
    LIST(Sightings) ticks; // those before the present one, oldest first
    uint64_t sightings;
} History;

// How many ticks back the scene lets a query look.
static inline double rewind_ticks(const SceneInstance *instance) {
    return instance->scene->def.rewind * world_def(instance->world)->rate;
}

// Call it before each step.
void history_record(History *history, const SceneInstance *instance);
void history_free(History *history);

// How a player's screen showed the room, in ticks before the present.
typedef struct {
    double lag;          // of most movers
    double lead;         // by how much less it was for these:
    IndexList predicted; // ids, in rising order
} Viewpoint;

// Appends the poses of the movers that were there then, and still are. For a time before all that
// is kept, they are the oldest that are. Unless it `sees_all`, it leaves out those that were then
// hidden in another way than they are now.
void history_poses(const History *history, const SceneInstance *instance,
                   const Viewpoint *viewpoint, bool sees_all, PastPoses *poses);
