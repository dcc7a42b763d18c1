#pragma once

#include "server/scene/stage.h"

typedef struct {
    Vec at;
    double radius;
} Spot;

// Chooses a place and a radius for each of a group: its `at`, or anywhere in its `area` that is
// clear of walls, of the stage's movers and of the rest of the group. It changes no world.
// `may_overlap` is for a group of one, which then takes the last place tried rather than fail.
bool scatter(Stage *stage, const MoverDef *def, bool may_overlap, Random *random, Spot *spots,
             Fault *fault);
