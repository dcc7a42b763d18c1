// Searches of a grid. See lanes.h for how this one source gives both paths.
#include "physics/kernels/columns.h"

enum {
    MIN_NEIGHBOURS = 24,         // a circle may always find this many of its own size,
    SMALL_WORLD_PAIRS = 1 << 18, // and more while the pairs stay below this
    DRAIN_AT = 1024,             // pairs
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

INLINE Circle circle_at(const LevelView *view, size_t i) {
    return (Circle){view->x[i], view->y[i], view->radius[i], view->item[i]};
}

// Tries up to eight circles, and returns how many pairs it wrote. There must be room for eight.
INLINE uint32_t scan_eight(const LevelView *view, size_t begin, uint32_t width, Circle probe,
                           Pair *to) {
    uint32_t hits = 0;
    for (uint32_t lane = 0; lane < 8; lane += LANES) {
        Lanes dx = probe.x - lanes_load(view->x + begin + lane),
              dy = probe.y - lanes_load(view->y + begin + lane),
              reach = probe.radius + lanes_load(view->radius + begin + lane);
        hits |= mask_bits(reach * reach > dx * dx + dy * dy) << lane;
    }
    return pairs_store(to, probe.item, view->item + begin, hits & ((1U << width) - 1));
}

INLINE uint32_t scan_sixteen(const LevelView *view, size_t begin, uint32_t width, Circle probe,
                             Pair *to) {
    uint32_t half = width / 2, count = scan_eight(view, begin, half, probe, to);
    return count + scan_eight(view, begin + half, width - half, probe, to + count);
}

// Checks the limit once in eight circles on both paths, so that both find the same pairs.
INLINE void scan(const LevelView *view, uint32_t begin, uint32_t end, Circle probe,
                 PairWriter *writer) {
    do {
        list_reserve(writer->list, writer->count + 8);
        writer->count += scan_eight(view, begin, end - begin < 8 ? end - begin : 8, probe,
                                    writer->list->items + writer->count);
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
INLINE uint32_t cell_above(const GridLevel *level, uint32_t cell) {
    return (cell + level->row_stride - 1) & (level->cell_count - 1);
}

// Takes the circles from `first` on, for as long as each has at most sixteen to try in either row,
// and the list has room. None of those can pass its allowance, so it does not matter to the result
// where this stops. Returns that place.
static __attribute__((noinline)) uint32_t pair_sparse(const Grid *grid, const GridLevel *level,
                                                      uint32_t first, PairList *found) {
    LevelView view = level_view(grid, level);
    const uint32_t *cells = grid->cells.items;
    uint32_t wrap = level->cell_count - 3;
    list_reserve(found, found->count + 32);
    Pair *to = found->items + found->count, *last = found->items + found->capacity - 32;
    size_t i = first;
    for (; i < view.level.end && to <= last; i++) {
        size_t cell = cells[i], above = cell_above(&view.level, cells[i]);
        if (cell > wrap || above > wrap)
            break;
        uint32_t begin = view.starts[above], beside = view.starts[cell + 2] - (uint32_t)i - 1,
                 over = view.starts[above + 3] - begin;
        Circle probe = circle_at(&view, i);
        if (__builtin_expect(beside <= 8 && over <= 8, true)) {
            to += scan_eight(&view, i + 1, beside, probe, to);
            to += scan_eight(&view, begin, over, probe, to);
        } else if (beside <= 16 && over <= 16 && beside + over <= MIN_NEIGHBOURS) {
            to += scan_sixteen(&view, i + 1, beside, probe, to);
            to += scan_sixteen(&view, begin, over, probe, to);
        } else {
            break;
        }
    }
    found->count = (uint32_t)(to - found->items);
    return (uint32_t)i;
}

static void drain(PairList *found, const PairSink *sink) {
    if (!sink)
        return;
    sink->take(sink->context, found);
    found->count = 0;
}

// After a circle in a crowd, so many more are taken as such.
enum { CROWDED_RUN = 4 };

static bool pairs_within(const Grid *grid, const GridLevel *level, uint32_t allowance,
                         PairList *found, const PairSink *sink) {
    LevelView view = level_view(grid, level);
    bool complete = true;
    for (uint32_t i = level->begin; (i = pair_sparse(grid, level, i, found)) < level->end;) {
        PairWriter writer = {found, found->count, 0};
        for (uint32_t end = i + CROWDED_RUN; i < end && i < level->end; i++) {
            Circle probe = circle_at(&view, i);
            uint32_t cell = grid->cells.items[i], above = cell_above(level, cell);
            writer.limit = writer.count + allowance;
            scan_until(&view, i + 1, cell + 2, probe, &writer);
            scan_until(&view, view.starts[above], above + 3, probe, &writer);
            complete &= writer.count < writer.limit;
        }
        found->count = writer.count;
        if (found->count >= DRAIN_AT)
            drain(found, sink);
    }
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
                          const GridLevel *b, PairList *found, const PairSink *sink) {
    bool swapped = probing_cost(b, a) < probing_cost(a, b);
    LevelView source = swapped ? level_view(second, b) : level_view(first, a);
    LevelView target = swapped ? level_view(first, a) : level_view(second, b);
    uint32_t room = SMALL_WORLD_PAIRS + MIN_NEIGHBOURS * (a->end - a->begin + b->end - b->begin);
    for (uint32_t next = source.level.begin; next < source.level.end && room;) {
        PairWriter writer = {found, found->count, found->count + room};
        while (next < source.level.end && writer.count < writer.limit &&
               writer.count < found->count + DRAIN_AT)
            probe_level(&target, circle_at(&source, next++), &writer);
        for (uint32_t i = found->count; swapped && i < writer.count; i++)
            found->items[i] = (Pair){found->items[i].b, found->items[i].a};
        room = writer.count < writer.limit ? writer.limit - writer.count : 0;
        found->count = writer.count;
        drain(found, sink);
    }
    return room;
}

static bool pairs(const Grid *grid, PairList *found, const PairSink *sink) {
    list_reserve(found, DRAIN_AT);
    bool complete = true;
    for (uint32_t i = 0; i < grid->level_count; i++) {
        uint32_t allowance = MIN_NEIGHBOURS + SMALL_WORLD_PAIRS / grid->cells.count;
        complete &= pairs_within(grid, &grid->levels[i], allowance, found, sink);
        for (uint32_t j = 0; j < i; j++)
            complete &= pairs_between(grid, &grid->levels[i], grid, &grid->levels[j], found, sink);
    }
    drain(found, sink);
    return complete;
}

static bool pairs_across(const Grid *first, const Grid *second, PairList *found) {
    bool complete = true;
    for (uint32_t i = 0; i < first->level_count; i++)
        for (uint32_t j = 0; j < second->level_count; j++)
            complete &=
                pairs_between(first, &first->levels[i], second, &second->levels[j], found, NULL);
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

static void at_edges(const Grid *grid, FloatVec size, PairList *found) {
    for (uint32_t first = 0; first < grid->cells.count; first += LANES) {
        Lanes x = lanes_load(grid->x.items + first), y = lanes_load(grid->y.items + first),
              radius = lanes_load(grid->radius.items + first);
        Mask beyond[] = {x<radius, x + radius> size.x, y<radius, y + radius> size.y};
        EACH_BIT (lane, mask_bits(beyond[0] | beyond[1] | beyond[2] | beyond[3]))
            for (uint32_t edge = 0; edge < 4 && first + lane < grid->cells.count; edge++)
                if (beyond[edge][lane])
                    list_push(found, (Pair){grid->item.items[first + lane], edge});
    }
}

const SearchKernels KERNEL(search) = {pairs, pairs_across, query, query_some, at_edges};
