#include "server/room/sight_grid.h"

enum { MAX_CELLS_A_SIDE = 128 };

static uint32_t coordinate(const SightGrid *grid, double metres, uint32_t count) {
    return (uint32_t)clamp(metres / grid->cell_size, 0, count - 1);
}

static uint32_t cell_of(const SightGrid *grid, const MoverState *state) {
    if (state->radius > grid->cell_size)
        return grid->columns * grid->rows;
    return coordinate(grid, state->at.y, grid->rows) * grid->columns +
           coordinate(grid, state->at.x, grid->columns);
}

// A counting sort by cell.
void sight_grid_build(SightGrid *grid, const World *world, double sight) {
    Vec size = world_def(world)->size;
    grid->sight = sight;
    grid->cell_size = greater(sight / 2, greater(size.x, size.y) / MAX_CELLS_A_SIDE);
    grid->columns = (uint32_t)ceil(size.x / grid->cell_size);
    grid->rows = (uint32_t)ceil(size.y / grid->cell_size);
    list_clear_to(&grid->starts, grid->columns * grid->rows + 3);
    uint32_t *starts = grid->starts.items;
    grid->unsorted.count = 0;
    MoverState state;
    for (uint32_t cursor = 0; world_next_mover(world, &cursor, &state);) {
        uint32_t cell = cell_of(grid, &state);
        list_push(&grid->unsorted,
                  (GridMover){{state.id, cursor - 1}, cell, state.radius, state.at});
        starts[cell + 2]++;
    }
    for (uint32_t cell = 2; cell < grid->starts.count; cell++)
        starts[cell] += starts[cell - 1];
    list_resize(&grid->movers, grid->unsorted.count);
    list_each (mover, &grid->unsorted)
        grid->movers.items[starts[mover->cell + 1]++] = *mover;
}

static void search_cells(const SightGrid *grid, uint32_t first, uint32_t last, Vec eye,
                         KnownMovers *found) {
    for (uint32_t i = grid->starts.items[first]; i < grid->starts.items[last + 1]; i++) {
        const GridMover *mover = &grid->movers.items[i];
        if (is_in_sight(eye, grid->sight, mover->at, mover->radius))
            list_push(found, mover->mover);
    }
}

void sight_grid_find(const SightGrid *grid, Vec eye, KnownMovers *found) {
    Box box = box_around(eye, grid->sight + grid->cell_size);
    uint32_t left = coordinate(grid, box.low.x, grid->columns),
             right = coordinate(grid, box.high.x, grid->columns),
             top = coordinate(grid, box.high.y, grid->rows), large = grid->columns * grid->rows;
    for (uint32_t row = coordinate(grid, box.low.y, grid->rows); row <= top; row++)
        search_cells(grid, row * grid->columns + left, row * grid->columns + right, eye, found);
    search_cells(grid, large, large, eye, found);
}

void sight_grid_free(SightGrid *grid) {
    list_free(&grid->movers);
    list_free(&grid->unsorted);
    list_free(&grid->starts);
}
