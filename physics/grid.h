// The broad phase: finds which circles overlap. It indexes movers, walls and zones alike.
//
// Circles are sorted into levels by size, so that one huge circle cannot coarsen the cells of the
// rest. Each level's rows are laid end to end and wrapped round a table sized by the circle count,
// so empty space costs nothing, and neighbours in a row are neighbours in memory.
#pragma once

#include "base/memory.h"
#include "base/vec.h"

enum { GRID_LEVELS = 12 };

typedef struct {
    float x, y, radius;
    uint32_t item;
} Circle;

typedef struct {
    uint32_t a, b;
} Pair;

typedef LIST(Circle) CircleList;
typedef LIST(Pair) PairList;

typedef struct {
    float cells_per_metre, max_radius;
    uint32_t cell_count; // a power of two
    uint32_t row_stride;
    uint32_t first_cell; // in Grid.starts
    uint32_t begin, end; // in the sorted circles
} GridLevel;

typedef struct {
    GridLevel levels[GRID_LEVELS];
    uint32_t level_count;
    IndexList starts;         // where each cell's circles begin
    LIST(float) x, y, radius; // sorted by level, then by cell
    IndexList item, cells;    // the cells are counted within each level
} Grid;

void grid_build(Grid *grid, const CircleList *circles);
void grid_free(Grid *grid);

// Circles are rounded outwards: floats are a millimetre apart at the far side of the largest world.
#define CIRCLE_SLACK 0.003 // m

static inline Circle circle_around(Vec centre, double radius, uint32_t item) {
    return (Circle){(float)centre.x, (float)centre.y, (float)(radius + CIRCLE_SLACK), item};
}

// The cell at 0 is twice as wide as the others, which is harmless and saves a floor().
static inline int32_t grid_coordinate(const GridLevel *level, float metres) {
    return (int32_t)(metres * level->cells_per_metre);
}

static inline uint32_t grid_cell(const GridLevel *level, int32_t column, int32_t row) {
    return ((uint32_t)row * level->row_stride + (uint32_t)column) & (level->cell_count - 1);
}

// Fetches the smallest circles around a point into the cache.
void grid_prefetch(const Grid *grid, Vec at);

// Takes pairs as they are found, so that those of a crowd need not all be held at once.
typedef struct {
    void (*take)(void *context, const PairList *pairs);
    void *context;
} PairSink;

// Searches append to `found`. Those that return false gave up on a crowd, and missed some pairs.
typedef struct {
    // Every overlapping pair within a grid, once. If there is a `sink` they all go on to that.
    bool (*pairs)(const Grid *grid, PairList *found, const PairSink *sink);
    // Every overlapping pair with `a` from the first grid and `b` from the second.
    bool (*cross)(const Grid *first, const Grid *second, PairList *found);
    // Every circle that overlaps the probe, as `b`, with the probe's item as `a`.
    void (*query)(const Grid *grid, Circle probe, PairList *found);
    // The same, but it stops after the first few dozen.
    void (*query_some)(const Grid *grid, Circle probe, PairList *found);
    // Every circle that passes an edge of a box at the origin. `b` is 0 for the left edge, 1 for
    // the right, 2 for the bottom and 3 for the top.
    void (*at_edges)(const Grid *grid, FloatVec size, PairList *found);
} SearchKernels;
