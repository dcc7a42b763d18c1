// The narrow phase for rigid bodies, and their contacts' way into the solver and out again.
#pragma once

#include "physics/state.h"

// Stages the points at which a pair rests, and has the sweep watch it for the rest.
void manifolds_collect(World *world, Pair pair);

// Of the staged manifolds, those of substepped movers or the others.
void manifolds_load(World *world, bool substepped);
void manifolds_store(World *world, bool substepped);

// Keeps the touch of two pieces for this tick. NULL if the table is full.
Touch *pieces_keep_touch(World *world, PiecePair pieces, Vec normal);

// Adds to a touch's force one that acts at `arm` from a's centre.
void touch_add_force(Touch *touch, Vec force, Vec arm);

// Remembers and reports the pieces of a sensor's pair that are within `reach` at `time`. Returns
// whether any are.
bool manifolds_sense(World *world, Pair pair, double time, double reach);
