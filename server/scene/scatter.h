// Placing new movers at random, clear of what is there.
#pragma once

#include "server/scene/instance.h"

typedef struct {
    Vec at;
    double radius;
} Placement;

// Chooses a place and a radius for each of a group: its `at`, or anywhere in its `area` that is
// clear of walls, of the instance's movers and of the rest of the group. It changes no world.
// `may_overlap` is for a group of one, which then takes the last place tried rather than fail.
bool scatter(SceneInstance *instance, const MoverDef *def, bool may_overlap, Random *random,
             Placement *placements, Error *error);
