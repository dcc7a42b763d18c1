// The contacts of rigid bodies: which of them last, and their way into the solver and out again.
#pragma once

#include "physics/state.h"

typedef struct {
    Pair pair;
    uint32_t watched; // its pair's position in that list
    uint32_t pieces;  // as in TouchKey
    uint32_t hash;    // of its touch
} PieceSource;

typedef struct {
    _Alignas(64) HullPairs pairs; // that makes the size a power of two
    PieceSource sources[BATCH_WIDTH];
    uint32_t count;
    uint32_t endless; // a bit for each lane whose wall has no corner nearby
} PieceBatch;

// Gives the solver the points at which the pieces rest, and leaves the rest to the sweep.
void manifolds_sort(World *world, const PieceBatch *batch, const ManifoldLanes *manifolds);

// Of the staged manifolds, those of substepped movers or the others.
void manifolds_load(World *world, bool substepped);
void manifolds_store(World *world, const ManifoldBatch *batches, uint32_t count);

// Keeps the touch of two pieces for this tick. NULL if the table is full.
Touch *pieces_keep_touch(World *world, PiecePair pieces, Vec normal);

// Adds to a touch's force one that acts at `arm` from a's centre.
void touch_add_force(Touch *touch, Vec force, Vec arm);

// Remembers and reports the pieces of a sensor's pair that are within `reach` at `time`. Returns
// whether any are.
bool manifolds_sense(World *world, Pair pair, double time, double reach);
