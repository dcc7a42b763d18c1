// A world's movers by place, so that what is near a player is found without a walk over them all.
#pragma once

#include "physics/world.h"

typedef struct {
    uint32_t id;
    uint32_t cursor; // from which world_next_mover finds it
} KnownMover;

typedef LIST(KnownMover) KnownMovers;

typedef struct {
    KnownMover mover;
    uint32_t cell;
    float radius;
    Vec at;
} GridMover;

typedef LIST(GridMover) GridMovers;

// Zero it to start.
typedef struct {
    double sight, cell_size;
    uint32_t columns, rows;
    GridMovers movers, unsorted;
    IndexList starts; // for each cell, and then one for the movers that are larger than a cell
} SightGrid;

// Sight reaches from a centre to the nearest point of another's bounding circle.
static inline bool is_in_sight(Vec eye, double sight, Vec at, double radius) {
    return vec_length2(vec_sub(at, eye)) <= square(sight + radius);
}

void sight_grid_build(SightGrid *grid, const World *world, double sight);
// Appends the movers in sight of a point, in no order.
void sight_grid_find(const SightGrid *grid, Vec eye, KnownMovers *found);
void sight_grid_free(SightGrid *grid);
