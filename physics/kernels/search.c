// Searches of a grid. See lanes.h for how this one source gives both paths.
#include "physics/kernels/columns.h"

enum {
    MIN_NEIGHBOURS = 24,         // a circle may always find this many of its own size,
    SMALL_WORLD_PAIRS = 1 << 18, // and more while the pairs stay below this
};

typedef struct {
    const float *x, *y, *radius;
    const uint32_t *item, *starts;
    GridLevel level;
} LevelView;

// The end of a PairList, held in registers during a search.
typedef struct {
    PairList *list;
    uint32_t count, limit;
} PairWriter;

INLINE LevelView level_view(const Grid *grid, const GridLevel *level) {
    return (LevelView){grid->x.items,
                       grid->y.items,
                       grid->radius.items,
                       grid->item.items,
                       grid->starts.items + level->first_cell,
                       *level};
}

INLINE Circle circle_at(const LevelView *view, uint32_t i) {
    return (Circle){view->x[i], view->y[i], view->radius[i], view->item[i]};
}

// Checks the limit once in eight circles on both paths, so that both find the same pairs.
INLINE void scan(const LevelView *view, uint32_t begin, uint32_t end, Circle probe,
                 PairWriter *writer) {
    Lanes x = lanes_of(probe.x), y = lanes_of(probe.y), radius = lanes_of(probe.radius);
    do {
        uint32_t left = end - begin, width = left < 8 ? left : 8, hits = 0;
        for (uint32_t lane = 0; lane < 8; lane += LANES) {
            Lanes dx = lanes_load(view->x + begin + lane) - x,
                  dy = lanes_load(view->y + begin + lane) - y;
            Lanes reach = lanes_load(view->radius + begin + lane) + radius;
            hits |= mask_bits(reach * reach > dx * dx + dy * dy) << lane;
        }
        list_reserve(writer->list, writer->count + 8);
        writer->count += pairs_store(writer->list->items + writer->count, probe.item,
                                     view->item + begin, hits & ((1U << width) - 1));
        begin += 8;
    } while (begin < end && writer->count < writer->limit);
}

// Scans the circles from `begin` to the start of the cell `stop`, which may lie round the wrap.
INLINE void scan_until(const LevelView *view, uint32_t begin, uint32_t stop, Circle probe,
                       PairWriter *writer) {
    if (__builtin_expect(stop > view->level.cell_count, false)) {
        scan(view, begin, view->level.end, probe, writer);
        begin = view->level.begin;
        stop -= view->level.cell_count;
    }
    scan(view, begin, view->starts[stop], probe, writer);
}

INLINE void probe_level(const LevelView *view, Circle probe, PairWriter *writer) {
    const GridLevel *level = &view->level;
    float reach = probe.radius + level->max_radius + 0.002F;
    int32_t left = grid_coordinate(level, probe.x - reach),
            bottom = grid_coordinate(level, probe.y - reach);
    uint32_t columns = (uint32_t)(grid_coordinate(level, probe.x + reach) - left) + 1;
    uint32_t rows = (uint32_t)(grid_coordinate(level, probe.y + reach) - bottom) + 1;
    // Rows that would wrap onto one another would find a circle twice.
    if (columns > level->row_stride || (uint64_t)rows * level->row_stride > level->cell_count ||
        level->end - level->begin <= 8 * rows) {
        scan(view, level->begin, level->end, probe, writer);
        return;
    }
    for (uint32_t row = 0; row < rows && writer->count < writer->limit; row++) {
        uint32_t cell = grid_cell(level, left, bottom + (int32_t)row);
        scan_until(view, view->starts[cell], cell + columns, probe, writer);
    }
}

// Each circle looks at the rest of its cell, the next cell, and the three above.
static bool pairs_within(const Grid *grid, const GridLevel *level, uint32_t allowance,
                         PairList *found) {
    LevelView view = level_view(grid, level);
    PairWriter writer = {found, found->count, 0};
    bool complete = true;
    for (uint32_t i = level->begin; i < level->end; i++) {
        Circle probe = circle_at(&view, i);
        uint32_t cell = grid_cell(&view.level, grid_coordinate(&view.level, probe.x),
                                  grid_coordinate(&view.level, probe.y));
        uint32_t above = (cell + view.level.row_stride - 1) & (view.level.cell_count - 1);
        writer.limit = writer.count + allowance;
        scan_until(&view, i + 1, cell + 2, probe, &writer);
        scan_until(&view, view.starts[above], above + 3, probe, &writer);
        complete &= writer.count < writer.limit;
    }
    found->count = writer.count;
    return complete;
}

// Roughly how many scans it takes to probe `target` with every circle of `source`.
static double probing_cost(const GridLevel *source, const GridLevel *target) {
    double rows = 2 * (source->max_radius + target->max_radius) * target->cells_per_metre + 1;
    double whole = (target->end - target->begin) / 8.0;
    return (source->end - source->begin) *
           (1 + lesser(whole, rows + whole * rows * rows / target->cell_count));
}

static bool pairs_between(const Grid *first, const GridLevel *a, const Grid *second,
                          const GridLevel *b, PairList *found) {
    bool swapped = probing_cost(b, a) < probing_cost(a, b);
    LevelView source = swapped ? level_view(second, b) : level_view(first, a);
    LevelView target = swapped ? level_view(first, a) : level_view(second, b);
    uint32_t circles = a->end - a->begin + b->end - b->begin;
    PairWriter writer = {found, found->count,
                         found->count + SMALL_WORLD_PAIRS + MIN_NEIGHBOURS * circles};
    for (uint32_t i = source.level.begin; i < source.level.end && writer.count < writer.limit; i++)
        probe_level(&target, circle_at(&source, i), &writer);
    for (uint32_t i = found->count; swapped && i < writer.count; i++)
        found->items[i] = (Pair){found->items[i].b, found->items[i].a};
    found->count = writer.count;
    return writer.count < writer.limit;
}

static bool pairs(const Grid *grid, PairList *found) {
    bool complete = true;
    for (uint32_t i = 0; i < grid->level_count; i++) {
        uint32_t allowance = MIN_NEIGHBOURS + SMALL_WORLD_PAIRS / grid->cells.count;
        complete &= pairs_within(grid, &grid->levels[i], allowance, found);
        for (uint32_t j = 0; j < i; j++)
            complete &= pairs_between(grid, &grid->levels[i], grid, &grid->levels[j], found);
    }
    return complete;
}

static bool pairs_across(const Grid *first, const Grid *second, PairList *found) {
    bool complete = true;
    for (uint32_t i = 0; i < first->level_count; i++)
        for (uint32_t j = 0; j < second->level_count; j++)
            complete &= pairs_between(first, &first->levels[i], second, &second->levels[j], found);
    return complete;
}

static void query_until(const Grid *grid, Circle probe, uint32_t limit, PairList *found) {
    PairWriter writer = {found, found->count, limit};
    for (uint32_t i = 0; i < grid->level_count; i++) {
        LevelView view = level_view(grid, &grid->levels[i]);
        probe_level(&view, probe, &writer);
    }
    found->count = writer.count;
}

static void query(const Grid *grid, Circle probe, PairList *found) {
    query_until(grid, probe, UINT32_MAX, found);
}

static void query_some(const Grid *grid, Circle probe, PairList *found) {
    query_until(grid, probe, found->count + 4 * MIN_NEIGHBOURS, found);
}

const SearchKernels KERNEL(search) = {pairs, pairs_across, query, query_some};
