// Finds how the pieces of rigid bodies stand to each other, eight pairs at a time. Each pair is
// watched with its clearance, and its lasting contacts go to the solver.
#pragma once

#include "physics/manifolds.h"

typedef struct {
    Stance stance;
    Hull hull;
} WallPiece;

// Pairs of pieces wait here until there are eight of the same ranks.
typedef struct {
    PieceBatch batches[HULL_RANKS * HULL_RANKS];
    World *world;
    WallPiece walls[HULL_RANKS][BATCH_WIDTH]; // for each lane that may have one
} NarrowPhase;

void narrow_phase_begin(NarrowPhase *phase, World *world);
void narrow_phase_add_segment(NarrowPhase *phase, Pair pair);
void narrow_phase_add_movers(NarrowPhase *phase, const PairChunk *chunk);
void narrow_phase_finish(NarrowPhase *phase);
