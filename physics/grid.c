#include "physics/grid.h"

#include "base/inline.h"

enum { MIN_CELLS = 64, SIMD_OVERRUN = 8 };

static uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// Each level spans a factor of four in radius. A float's bits are close to its logarithm.
static uint32_t level_of(float radius, uint32_t smallest_bits) {
    uint32_t level = (float_bits(radius) - smallest_bits) >> 24;
    return level < GRID_LEVELS ? level : GRID_LEVELS - 1;
}

// Rounded up to a sixteenth of an octave, so that the cells, and with them the order in which
// contacts are solved, hold still while a pile settles.
static float cell_size(float max_radius) {
    uint32_t bits = (float_bits(2 * max_radius + 0.005F) | 0x7ffff) + 1;
    float size;
    memcpy(&size, &bits, sizeof size);
    return size;
}

static GridLevel lay_out_level(uint32_t count, float max_radius, uint32_t begin,
                               uint32_t first_cell) {
    uint32_t cell_count = MIN_CELLS;
    while (cell_count < count + count / 2)
        cell_count *= 2;
    return (GridLevel){
        .cells_per_metre = 1 / cell_size(max_radius),
        .max_radius = max_radius,
        .cell_count = cell_count,
        .row_stride = (uint32_t)sqrt(cell_count) | 1, // odd, so that a column visits every cell
        .first_cell = first_cell,
        .begin = begin,
        .end = begin + count,
    };
}

// Fills in the levels that hold circles, and `position` with where each size class went. Returns
// the bits of the smallest radius.
INLINE uint32_t lay_out(Grid *grid, const CircleList *circles, uint32_t position[GRID_LEVELS]) {
    uint32_t smallest = UINT32_MAX, largest = 0;
    for (uint32_t i = 0; i < circles->count; i++) {
        uint32_t bits = float_bits(circles->items[i].radius);
        smallest = bits < smallest ? bits : smallest;
        largest = bits > largest ? bits : largest;
    }
    uint32_t counts[GRID_LEVELS] = {0};
    float max_radius[GRID_LEVELS] = {0};
    memcpy(&max_radius[0], &largest, sizeof largest);
    if (level_of(max_radius[0], smallest) == 0) {
        counts[0] = circles->count;
    } else {
        max_radius[0] = 0;
        list_each (circle, circles) {
            uint32_t level = level_of(circle->radius, smallest);
            counts[level]++;
            if (circle->radius > max_radius[level])
                max_radius[level] = circle->radius;
        }
    }
    uint32_t begin = 0, cells = 0;
    for (uint32_t i = 0; i < GRID_LEVELS; i++) {
        if (!counts[i])
            continue;
        position[i] = grid->level_count++;
        grid->levels[position[i]] = lay_out_level(counts[i], max_radius[i], begin, cells);
        begin += counts[i];
        cells += grid->levels[position[i]].cell_count;
    }
    list_clear_to(&grid->starts, cells + 2);
    return smallest;
}

static inline uint32_t cell_of(const GridLevel *level, Circle circle) {
    return grid_cell(level, grid_coordinate(level, circle.x), grid_coordinate(level, circle.y));
}

static void make_room(Grid *grid, uint32_t count) {
    list_resize(&grid->cells, count);
    list_resize(&grid->item, count + SIMD_OVERRUN);
    list_resize(&grid->x, count + SIMD_OVERRUN);
    list_resize(&grid->y, count + SIMD_OVERRUN);
    list_resize(&grid->radius, count + SIMD_OVERRUN);
    for (uint32_t i = count; i < count + SIMD_OVERRUN; i++) {
        grid->x.items[i] = grid->y.items[i] = grid->radius.items[i] = 0;
        grid->item.items[i] = 0;
    }
}

// A counting sort, which keeps the given order within each cell. Only the circles' positions in the
// list are scattered, since a scattered read is cheaper than a scattered write.
CLONED void grid_build(Grid *grid, const CircleList *circles) {
    grid->level_count = grid->cells.count = 0;
    uint32_t count = circles->count, position[GRID_LEVELS] = {0};
    if (!count)
        return;
    uint32_t smallest = lay_out(grid, circles, position);
    make_room(grid, count);

    const Circle *restrict given = circles->items;
    uint32_t *restrict starts = grid->starts.items, *restrict cells = grid->cells.items,
                       *restrict order = grid->item.items;
    if (grid->level_count == 1) {
        GridLevel level = grid->levels[0];
        for (size_t i = 0; i < count; i++)
            cells[i] = cell_of(&level, given[i]);
    } else {
        for (size_t i = 0; i < count; i++) {
            const GridLevel *level = &grid->levels[position[level_of(given[i].radius, smallest)]];
            cells[i] = level->first_cell + cell_of(level, given[i]);
        }
    }
    for (size_t i = 0; i < count; i++)
        order[i] = starts[(size_t)cells[i] + 1]++;
    uint32_t total = 0;
#pragma GCC unroll 4
    for (size_t cell = 1, end = grid->starts.count; cell < end; cell++)
        starts[cell] = total += starts[cell];
    for (size_t i = 0; i < count; i++)
        cells[i] = starts[cells[i]] + order[i];
    for (uint32_t i = 0; i < count; i++)
        order[cells[i]] = i;

    float *restrict x = grid->x.items, *restrict y = grid->y.items,
                    *restrict radius = grid->radius.items;
    for (size_t i = 0; i < count; i++) {
        Circle circle = given[order[i]];
        x[i] = circle.x;
        y[i] = circle.y;
        radius[i] = circle.radius;
        order[i] = circle.item;
    }
    for (uint32_t n = 0; n < grid->level_count; n++) {
        GridLevel level = grid->levels[n];
        for (size_t i = level.begin; i < level.end; i++)
            cells[i] = cell_of(&level, (Circle){.x = x[i], .y = y[i]});
    }
}

void grid_prefetch(const Grid *grid, Vec at) {
    const GridLevel *level = grid->levels;
    int32_t column = grid_coordinate(level, (float)at.x), row = grid_coordinate(level, (float)at.y);
    for (int32_t step = -1; step <= 1 && grid->level_count; step++) {
        uint32_t first = grid->starts.items[grid_cell(level, column - 1, row + step)];
        __builtin_prefetch(&grid->x.items[first]);
        __builtin_prefetch(&grid->y.items[first]);
        __builtin_prefetch(&grid->radius.items[first]);
        __builtin_prefetch(&grid->item.items[first]);
    }
}

void grid_free(Grid *grid) {
    list_free(&grid->starts);
    list_free(&grid->x);
    list_free(&grid->y);
    list_free(&grid->radius);
    list_free(&grid->item);
    list_free(&grid->cells);
    grid->level_count = 0;
}
