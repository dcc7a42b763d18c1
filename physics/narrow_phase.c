#include "physics/narrow_phase.h"

#include "physics/manifolds.h"
#include "physics/pieces.h"
#include "physics/stances.h"

enum { WALL_RANK = 2 };

// Pairs of pieces wait here until there are eight of the same ranks.
typedef struct {
    World *world;
    PieceBatch batches[HULL_RANKS][HULL_RANKS];
    Hull walls[HULL_RANKS][BATCH_WIDTH]; // for each lane that may have one
} Queues;

static void flush(World *world, PieceBatch *batch) {
    HullPairs *pairs = &batch->pairs;
    for (uint32_t lane = batch->count; lane < BATCH_WIDTH; lane++) {
        for (int side = 0; side < 2; side++) {
            pairs->stances[side][lane] = pairs->stances[side][0];
            pairs->hulls[side][lane] = pairs->hulls[side][0];
        }
        pairs->offset_x[lane] = pairs->offset_x[0];
        pairs->offset_y[lane] = pairs->offset_y[0];
    }
    ManifoldLanes manifolds;
    world->kernels->collide(pairs, (float)world->tick, &manifolds);
    manifolds.grazes &= ~batch->endless;
    manifolds_sort(world, batch, &manifolds);
    batch->count = batch->endless = 0;
}

// The two sides of a watched pair. A segment has the other side's centre.
typedef struct {
    uint32_t watched;
    const Stance *a, *b;
    FloatVec offset;
    float reach; // pieces that are further apart are passed over
} Sides;

static inline uint32_t add_lane(PieceBatch *batch, const Sides *sides, uint32_t piece_a,
                                uint32_t piece_b) {
    uint32_t lane = batch->count++;
    batch->sources[lane] = (PieceSource){sides->watched, (uint16_t)piece_a, (uint16_t)piece_b};
    batch->pairs.stances[0][lane] = sides->a;
    batch->pairs.stances[1][lane] = sides->b;
    batch->pairs.offset_x[lane] = sides->offset.x;
    batch->pairs.offset_y[lane] = sides->offset.y;
    return lane;
}

static inline void enqueue(Queues *queues, const Sides *sides, uint32_t piece_a, uint32_t piece_b,
                           const Hull *b) {
    const Hull *a = &sides->a->hulls[piece_a];
    PieceBatch *batch = &queues->batches[a->rank][b->rank];
    uint32_t lane = add_lane(batch, sides, piece_a, piece_b);
    batch->pairs.hulls[0][lane] = a;
    batch->pairs.hulls[1][lane] = b;
    if (batch->count == BATCH_WIDTH)
        flush(queues->world, batch);
}

// Sets the pair's `reach`, which is then the most that its clearance can be.
static void find_reach(World *world, Sides *sides) {
    const Stance *a = sides->a, *b = sides->b;
    double extent = lesser(a->extent, b->extent),
           motion =
               vec_distance(vec_widen(a->travel), vec_widen(b->travel)) + a->turning + b->turning;
    sides->reach = (float)(SPECULATIVE_MARGIN * extent + TOUCHING +
                           greater(lesser(4 * motion, extent), motion));
    world->watched.items[sides->watched].clearance = sides->reach;
}

static Vec piece_centre(const Stance *frame, uint32_t piece) {
    return vec_scale(vec_widen(stance_rotate(frame, frame->hulls[piece].centre)), frame->scale);
}

static void enqueue_compounds(Queues *queues, Sides *sides, float radius_b) {
    const Stance *a = sides->a, *b = sides->b;
    find_reach(queues->world, sides);
    for (uint32_t i = 0, count = 0; i < a->hull_count; i++) {
        Vec from_b = vec_sub(piece_centre(a, i), vec_widen(sides->offset));
        float reach = a->hulls[i].bound * a->scale + sides->reach;
        if (vec_length2(from_b) > square(reach + radius_b))
            continue;
        FloatVec at = stance_unrotate(b, vec_narrow(from_b));
        for (uint32_t j = 0; j < b->hull_count && count < MAX_PIECE_PAIRS; j++) {
            const Hull *hull = &b->hulls[j];
            float x = hull->centre.x * b->scale - at.x, y = hull->centre.y * b->scale - at.y,
                  most = reach + hull->bound * b->scale;
            if (x * x + y * y < most * most) {
                enqueue(queues, sides, i, j, hull);
                count++;
            }
        }
    }
}

// Only the part of it that is near goes to the kernel, since a float has too few bits for the rest.
static void enqueue_straight_side(Queues *queues, Sides *sides, Pair pair) {
    const Side *side = side_of(queues->world, pair.b);
    const Body *body = &queues->world->bodies[pair.a];
    find_reach(queues->world, sides);
    bool is_edge = side->kind == SIDE_EDGE;
    double length = is_edge ? INFINITY : vec_distance(side->a, side->b),
           half = 2 * ((double)body->radius + sides->reach);
    Vec start = vec_sub(side->a, body->at),
        direction = is_edge ? (Vec){side->b.y, -side->b.x}
                            : vec_scale(vec_sub(side->b, side->a), 1 / length);
    double middle = -vec_dot(start, direction), from = middle - half, to = middle + half;
    bool is_endless = is_edge || (from > 0 && to < length);
    from = is_edge ? from : clamp(from, 0, length);
    to = is_edge ? to : clamp(to, 0, length);
    for (uint32_t i = 0; i < sides->a->hull_count; i++) {
        const Hull *hull = &sides->a->hulls[i];
        double beyond = vec_cross(direction, vec_sub(piece_centre(sides->a, i), start));
        if ((is_edge ? -beyond : fabs(beyond)) > hull->bound * sides->a->scale + sides->reach)
            continue;
        PieceBatch *batch = &queues->batches[hull->rank][WALL_RANK];
        Hull *wall = &queues->walls[hull->rank][batch->count];
        hull_of_wall(wall, vec_add_scaled(start, direction, from), direction, to - from,
                     is_edge ? 2 * half : 0);
        batch->endless |= (uint32_t)is_endless << batch->count;
        enqueue(queues, sides, i, 0, wall);
    }
}

static ManifoldLanes lanes_of_contact(const World *world, const Sides *sides,
                                      const PieceContact *contact, const Placement placements[2]) {
    const Manifold *manifold = &contact->manifold;
    ManifoldLanes lanes = {.normal_x = {(float)manifold->axis.normal.x},
                           .normal_y = {(float)manifold->axis.normal.y},
                           .gap = {(float)manifold->axis.separation},
                           .separation = {{ABSENT}, {ABSENT}},
                           .radius = {(float)manifold->radius},
                           .curvature = {(float)manifold->curvature},
                           .extent = {(float)contact->extent},
                           .depth = {(float)contact->depth},
                           .a_is_reference = manifold->a_is_reference};
    for (uint32_t i = 0; i < manifold->count && contact->is_solid; i++) {
        double closing = manifold_closing(manifold, i, placements,
                                          (Twist){vec_widen(sides->a->velocity), sides->a->omega},
                                          (Twist){vec_widen(sides->b->velocity), sides->b->omega});
        lanes.core_x[i][0] = (float)(manifold->points[i].core.x - placements[0].pose.at.x);
        lanes.core_y[i][0] = (float)(manifold->points[i].core.y - placements[0].pose.at.y);
        lanes.separation[i][0] = (float)manifold->points[i].separation;
        lanes.closing[i][0] = (float)closing;
        lanes.is_near |= manifold->points[i].separation <
                         SPECULATIVE_MARGIN * contact->extent + greater(closing, 0) * world->tick;
    }
    return lanes;
}

// For what the kernel does not know: rings, one-way sides, pieces of many corners, and movers that
// have the same centre.
static void collide_singly(World *world, Sides *sides, Pair pair) {
    Placement placements[2] = {placement_of(world, pair.a, 0), placement_of(world, pair.b, 0)};
    find_reach(world, sides);
    pieces_near(world, pair, placements, sides->reach);
    list_each (pieces, &world->piece_pairs) {
        PieceContact contact =
            pieces_collide(world, *pieces, placements, pieces_touch(world, *pieces));
        ManifoldLanes lanes = lanes_of_contact(world, sides, &contact, placements);
        PieceBatch batch = {0};
        add_lane(&batch, sides, pieces->piece_a, pieces->piece_b);
        manifolds_sort(world, &batch, &lanes);
    }
}

static bool is_straight(const World *world, uint32_t segment) {
    const Side *side = side_of(world, segment);
    return segment_of(world, segment)->is_plain &&
           (side->kind == SIDE_EDGE || (side->kind == SIDE_LINE && !vec_equal(side->a, side->b)));
}

static inline void collect(Queues *queues, uint32_t watched) {
    World *world = queues->world;
    Pair pair = world->watched.items[watched].pair;
    Sides sides = {watched, stance_of(world, pair.a), .b = &still_stance};
    if (pair.b & SEGMENT_BIT) {
        if (sides.a->is_plain && is_straight(world, pair.b))
            enqueue_straight_side(queues, &sides, pair);
        else
            collide_singly(world, &sides, pair);
        return;
    }
    sides.b = stance_of(world, pair.b);
    sides.offset = vec_narrow(vec_sub(world->bodies[pair.b].at, world->bodies[pair.a].at));
    if (movers_only_sense(world, pair))
        world->watched.items[watched].clearance = manifolds_sense(world, pair, 0, 0) ? INFINITY : 0;
    else if (!(sides.a->is_plain & sides.b->is_plain) ||
             (sides.offset.x == 0 && sides.offset.y == 0))
        collide_singly(world, &sides, pair);
    else if (sides.a->hull_count + sides.b->hull_count == 2)
        enqueue(queues, &sides, 0, 0, sides.b->hulls);
    else
        enqueue_compounds(queues, &sides, world->bodies[pair.b].radius);
}

void narrow_phase_run(World *world) {
    if (!world->watched.count)
        return;
    Queues queues = {.world = world};
    for (uint32_t i = 0, count = world->watched.count; i < count; i++)
        collect(&queues, i);
    for (int a = 0; a < HULL_RANKS; a++)
        for (int b = 0; b < HULL_RANKS; b++)
            if (queues.batches[a][b].count)
                flush(world, &queues.batches[a][b]);
}
