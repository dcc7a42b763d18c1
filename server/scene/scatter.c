#include "server/scene/scatter.h"

// Random placing jams at 55% fill, and slows sharply on the way there.
#define MAX_FILL 0.55

enum { TRIES_BASE = 2000, TRIES_PER_MOVER = 100, TRIES_WITHOUT_INDEX = 24 };

// A bound on the grid's entries. A full room of movers that lie side by side needs fewer, but a
// heap of huge ones could need billions.
enum { MAX_NODES = 16 * MAX_MOVERS };

typedef struct {
    Placement placement;
    uint32_t next; // in the same cell; 0 ends the chain
} Node;

// The discs so far, each listed in every cell that it covers.
typedef struct {
    Box box;
    double cells_a_metre;
    uint32_t columns, rows;
    IndexList heads;
    LIST(Node) nodes;
} Occupancy;

typedef struct {
    uint32_t left, bottom, right, top;
} Cells;

static Occupancy occupancy_create(Box box, uint32_t count, double radius) {
    Vec size = vec_sub(box.high, box.low);
    double cell = greater(greater(2 * radius, sqrt(size.x * size.y / count)),
                          greater(size.x, size.y) / count);
    Occupancy occupancy = {.box = box,
                           .cells_a_metre = 1 / cell,
                           .columns = 1 + (uint32_t)(size.x * (1 / cell)),
                           .rows = 1 + (uint32_t)(size.y * (1 / cell))};
    list_clear_to(&occupancy.heads, occupancy.columns * occupancy.rows);
    list_clear_to(&occupancy.nodes, 1);
    return occupancy;
}

static inline Cells cells_of(const Occupancy *occupancy, Placement placement) {
    Box bounds = box_around(placement.at, placement.radius);
    Vec low = vec_sub(box_nearest(occupancy->box, bounds.low), occupancy->box.low);
    Vec high = vec_sub(box_nearest(occupancy->box, bounds.high), occupancy->box.low);
    low = vec_scale(low, occupancy->cells_a_metre);
    high = vec_scale(high, occupancy->cells_a_metre);
    return (Cells){(uint32_t)low.x, (uint32_t)low.y, (uint32_t)high.x, (uint32_t)high.y};
}

static void occupy(Occupancy *occupancy, Placement placement) {
    Cells cells = cells_of(occupancy, placement);
    for (uint32_t row = cells.bottom; row <= cells.top; row++) {
        for (uint32_t column = cells.left; column <= cells.right; column++) {
            uint32_t *head = &occupancy->heads.items[row * occupancy->columns + column];
            list_push(&occupancy->nodes, (Node){placement, *head});
            *head = occupancy->nodes.count - 1;
        }
    }
}

static bool is_free(const Occupancy *occupancy, Placement placement) {
    Cells cells = cells_of(occupancy, placement);
    const Node *nodes = occupancy->nodes.items;
    for (uint32_t row = cells.bottom; row <= cells.top; row++)
        for (uint32_t column = cells.left; column <= cells.right; column++)
            for (uint32_t i = occupancy->heads.items[row * occupancy->columns + column]; i;
                 i = nodes[i].next)
                if (vec_length2(vec_sub(nodes[i].placement.at, placement.at)) <
                    square(nodes[i].placement.radius + placement.radius))
                    return false;
    return true;
}

// Returns false if that takes too many nodes.
static bool occupy_with_movers(Occupancy *occupancy, const SceneInstance *instance, double reach) {
    MoverState state;
    for (uint32_t cursor = 0; world_next_mover(instance->world, &cursor, &state);) {
        if (vec_length2(vec_sub(box_nearest(occupancy->box, state.at), state.at)) <
            square(state.radius + reach))
            occupy(occupancy, (Placement){state.at, state.radius});
        if (occupancy->nodes.count > MAX_NODES)
            return false;
    }
    return true;
}

// Where the centre of a disc may go. An area too narrow for it shrinks to its middle line.
static Box centres_within(Box area, double radius) {
    Vec middle = box_centre(area);
    return (Box){
        {lesser(area.low.x + radius, middle.x), lesser(area.low.y + radius, middle.y)},
        {greater(area.high.x - radius, middle.x), greater(area.high.y - radius, middle.y)}};
}

static int larger_first(const void *a, const void *b) {
    double first = ((const Placement *)a)->radius, second = ((const Placement *)b)->radius;
    return (first < second) - (first > second);
}

// For one mover, such as a player's, a few walks over the others cost far less than indexing them.
static bool place_one(SceneInstance *instance, const MoverDef *def, Box area, Random *random,
                      Placement *placement) {
    for (int tries = 0; tries < TRIES_WITHOUT_INDEX; tries++) {
        placement->at = random_in_box(random, centres_within(area, placement->radius));
        if (world_clear_of_walls(instance->world, placement->at, placement->radius,
                                 def->body.filter) &&
            world_clear_of_movers(instance->world, placement->at, placement->radius))
            return true;
    }
    return false;
}

typedef enum { PLACED, NO_ROOM, TOO_HEAPED } Placing;

static Placing place(SceneInstance *instance, const MoverDef *def, Box area, Random *random,
                     Placement *placements) {
    if (def->count == 1 && place_one(instance, def, area, random, placements))
        return PLACED;
    uint32_t expected = def->count + world_mover_count(instance->world) / 16, placed = 0;
    Occupancy occupancy = occupancy_create(area, expected, def->body.radius);
    bool is_indexed = occupy_with_movers(&occupancy, instance, placements[0].radius);
    for (uint32_t tries = TRIES_BASE + TRIES_PER_MOVER * def->count;
         is_indexed && tries && placed < def->count; tries--) {
        Placement *placement = &placements[placed];
        placement->at = random_in_box(random, centres_within(area, placement->radius));
        if (is_free(&occupancy, *placement) &&
            world_clear_of_walls(instance->world, placement->at, placement->radius,
                                 def->body.filter)) {
            occupy(&occupancy, *placement);
            placed++;
        }
    }
    list_free(&occupancy.heads);
    list_free(&occupancy.nodes);
    return placed == def->count ? PLACED : is_indexed ? NO_ROOM : TOO_HEAPED;
}

bool scatter(SceneInstance *instance, const MoverDef *def, bool may_overlap, Random *random,
             Placement *placements, Error *error) {
    double covered = 0;
    for (uint32_t i = 0; i < def->count; i++) {
        double radius = is_set(def->radius_high)
                            ? random_between(random, def->body.radius, def->radius_high)
                            : def->body.radius;
        placements[i] = (Placement){def->body.at, radius};
        covered += PI * radius * radius;
    }
    if (!is_set(def->area.low.x))
        return true;
    // The largest are placed first, since small ones fit into the gaps between large ones and not
    // the other way round.
    if (is_set(def->radius_high))
        qsort(placements, def->count, sizeof *placements, larger_first);

    Box world = {.high = world_def(instance->world)->size};
    Box area = {box_nearest(world, def->area.low), box_nearest(world, def->area.high)};
    Vec size = vec_sub(area.high, area.low);
    double room = (size.x + 2 * placements[0].radius) * (size.y + 2 * placements[0].radius);
    bool hopeless = def->count > 1 && covered > (is_set(def->radius_high) ? 0.9 : MAX_FILL) * room;
    Placing placing = hopeless ? NO_ROOM : place(instance, def, area, random, placements);
    if (placing == PLACED || may_overlap)
        return true;
    return fail(error, ERROR_FULL, "there is no room to scatter %u movers in [%g, %g, %g, %g]: %s",
                def->count, area.low.x, area.low.y, area.high.x, area.high.y,
                placing == TOO_HEAPED ? "too many large movers overlap there"
                                      : "give them a larger area or a smaller radius");
}
