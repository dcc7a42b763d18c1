#include "physics/narrow_phase.h"

#include "base/inline.h"
#include "physics/pieces.h"
#include "physics/stances.h"

// Between centres that are more than this many times the thinner side apart, a float has too few
// bits for the separation.
#define MAX_OFFSET 1000.0F

// Past this many, the two are first tried as boxes.
#define MAX_USUAL_OFFSET 24.0F

// Up to this many pairs of pieces, trying them all in the kernel is quicker than choosing.
enum { MAX_PAIRS_TRIED = 64 };

// The two sides of a watched pair. A segment has the other side's centre.
typedef struct {
    Pair pair;
    const Stance *a, *b;
    FloatVec offset;
    uint32_t watched;
    uint32_t hash;      // of their touches
    uint32_t counts[2]; // of their pieces
} Sides;

// Queues

INLINE PieceBatch *queue_of(NarrowPhase *phase, uint32_t rank_a, uint32_t rank_b) {
    return &phase->batches[rank_a * HULL_RANKS + rank_b];
}

INLINE void set_lane(HullPairs *pairs, size_t lane, const Sides *sides, const Hull *a,
                     const Hull *b) {
    pairs->stances[0][lane] = sides->a;
    pairs->stances[1][lane] = sides->b;
    pairs->hulls[0][lane] = a;
    pairs->hulls[1][lane] = b;
    pairs->offset_x[lane] = sides->offset.x;
    pairs->offset_y[lane] = sides->offset.y;
}

static void fill_spare_lanes(HullPairs *pairs, uint32_t count) {
    Sides first = {.a = pairs->stances[0][0],
                   .b = pairs->stances[1][0],
                   .offset = {pairs->offset_x[0], pairs->offset_y[0]}};
    for (uint32_t lane = count; lane < BATCH_WIDTH; lane++)
        set_lane(pairs, lane, &first, pairs->hulls[0][0], pairs->hulls[1][0]);
}

static void flush(World *world, PieceBatch *batch) {
    ManifoldLanes manifolds;
    for (uint32_t lane = 0; lane < batch->count && world->touches.list.count; lane++)
        touches_prefetch(&world->touches, batch->sources[lane].hash);
    fill_spare_lanes(&batch->pairs, batch->count);
    world->kernels->collide(&batch->pairs, &manifolds);
    manifolds.grazes &= ~batch->endless;
    manifolds_sort(world, batch, &manifolds);
    batch->count = batch->endless = 0;
}

INLINE void enqueue(NarrowPhase *phase, const Sides *sides, uint32_t piece_a, uint32_t piece_b,
                    const Hull *b) {
    const Hull *a = &sides->a->hulls[piece_a];
    PieceBatch *batch = queue_of(phase, a->rank, b->rank);
    size_t lane = batch->count++;
    batch->sources[lane] =
        (PieceSource){sides->pair, sides->watched, piece_a << 16 | piece_b, sides->hash};
    set_lane(&batch->pairs, lane, sides, a, b);
    if (lane + 1 == BATCH_WIDTH)
        flush(phase->world, batch);
}

// Choosing the pieces

INLINE float length_of(float x, float y) {
    return sqrtf(x * x + y * y);
}

INLINE float least(float a, float b) {
    return a < b ? a : b;
}

INLINE float thinner(const Sides *sides) {
    return least(sides->a->extent, sides->b->extent);
}

INLINE void limit_clearance(World *world, const Sides *sides, float clearance) {
    WatchedPair *watched = &world->watched.items[sides->watched];
    watched->clearance = least(watched->clearance, clearance);
}

// Pieces that are further apart than this are passed over.
static float reach_of(const Sides *sides) {
    const Stance *a = sides->a, *b = sides->b;
    return SPECULATIVE_MARGIN * thinner(sides) + (float)TOUCHING +
           length_of(b->travel.x - a->travel.x, b->travel.y - a->travel.y) +
           fabsf(a->turn) * a->arm + fabsf(b->turn) * b->arm;
}

INLINE FloatVec piece_centre(const Stance *stance, uint32_t piece) {
    FloatVec centre = stance_rotate(stance, stance->hulls[piece].centre);
    return (FloatVec){centre.x * stance->scale, centre.y * stance->scale};
}

// Two pieces, of which the first test is whether they are near.
typedef struct {
    Sides *sides;
    uint32_t piece_a, piece_b;
} Candidate;

INLINE void enqueue_near(NarrowPhase *phase, HullPairs *pairs, const Candidate *candidates,
                         uint32_t count) {
    float gaps[BATCH_WIDTH];
    fill_spare_lanes(pairs, count);
    uint32_t used = (1U << count) - 1, near = phase->world->kernels->cull(pairs, gaps) & used;
    EACH_BIT (lane, near) {
        Candidate own = candidates[lane];
        enqueue(phase, own.sides, own.piece_a, own.piece_b, pairs->hulls[1][lane]);
        gaps[lane] = INFINITY;
    }
    for (uint32_t lane = 0; lane < count; lane++)
        limit_clearance(phase->world, candidates[lane].sides, gaps[lane]);
}

// Tries each piece of one side against each of the other. It is all one loop, since a loop for each
// pair would end where the processor does not expect.
INLINE void enqueue_nearby(NarrowPhase *phase, Sides all[CHUNK], uint64_t lanes) {
    for (uint32_t piece_a = 0, piece_b = 0; lanes;) {
        HullPairs pairs;
        Candidate candidates[BATCH_WIDTH];
        uint32_t count = 0;
        for (; count < BATCH_WIDTH && lanes; count++) {
            Sides *sides = &all[__builtin_ctzll(lanes)];
            const Hull *a = &sides->a->hulls[piece_a], *b = &sides->b->hulls[piece_b];
            candidates[count] = (Candidate){sides, piece_a, piece_b};
            set_lane(&pairs, count, sides, a, b);
            uint32_t ends_b = ++piece_b == sides->counts[1];
            piece_b &= ends_b - 1;
            piece_a += ends_b;
            uint32_t ends_a = piece_a == sides->counts[0];
            piece_a &= ends_a - 1;
            lanes &= lanes - ends_a;
        }
        enqueue_near(phase, &pairs, candidates, count);
    }
}

// Leaves them in `world->piece_pairs`.
static void list_near_pieces(World *world, const Sides *sides, Placement placements[2]) {
    placements[0] = placement_of(world, sides->pair.a, 0);
    placements[1] = placement_of(world, sides->pair.b, 0);
    float reach = reach_of(sides) + thinner(sides) / 2;
    limit_clearance(world, sides, reach);
    pieces_near(world, sides->pair, placements, reach);
}

static void enqueue_of_many(NarrowPhase *phase, const Sides *sides) {
    Placement placements[2];
    list_near_pieces(phase->world, sides, placements);
    list_each (pieces, &phase->world->piece_pairs)
        enqueue(phase, sides, pieces->piece_a, pieces->piece_b, &sides->b->hulls[pieces->piece_b]);
}

// Only the part of it that is near goes to the kernel, since a float has too few bits for the rest.
static void enqueue_straight_side(NarrowPhase *phase, Sides sides) {
    const Side *side = side_of(phase->world, sides.pair.b);
    const Body *body = &phase->world->bodies[sides.pair.a];
    const Stance *still = sides.b;
    bool is_edge = side->kind == SIDE_EDGE;
    double reach = reach_of(&sides), half = 2 * (body->radius + reach),
           length = is_edge ? INFINITY : vec_distance(side->a, side->b);
    Vec start = vec_sub(side->a, body->at),
        direction = is_edge ? (Vec){side->b.y, -side->b.x}
                            : vec_scale(vec_sub(side->b, side->a), 1 / length);
    double middle = -vec_dot(start, direction), from = middle - half, to = middle + half;
    bool is_endless = is_edge || (from > 0 && to < length);
    from = is_edge ? from : clamp(from, 0, length);
    to = is_edge ? to : clamp(to, 0, length);
    for (uint32_t i = 0; i < sides.a->hulls->count; i++) {
        const Hull *hull = &sides.a->hulls[i];
        double beyond = vec_cross(direction, vec_sub(vec_widen(piece_centre(sides.a, i)), start));
        double gap = (is_edge ? -beyond : fabs(beyond)) - hull->bound * sides.a->scale;
        if (gap > reach) {
            limit_clearance(phase->world, &sides, (float)gap);
            continue;
        }
        PieceBatch *batch = queue_of(phase, hull->rank, WALL_RANK);
        WallPiece *wall = &phase->walls[hull->rank][batch->count];
        wall->stance = *still;
        hull_of_wall(&wall->hull, vec_add_scaled(start, direction, from), direction, to - from,
                     is_edge ? 2 * half : 0);
        batch->endless |= (uint32_t)is_endless << batch->count;
        sides.b = &wall->stance;
        enqueue(phase, &sides, i, 0, &wall->hull);
    }
}

// What the kernel does not know: rings, one-way sides, pieces of many corners, and more

static ManifoldLanes lanes_of_contact(const PieceContact *contact, Vec origin) {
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
    for (uint32_t i = 0; i < 2 && manifold->count && contact->is_solid; i++) {
        const ManifoldPoint *point = &manifold->points[i < manifold->count ? i : 0];
        lanes.core_x[i][0] = (float)(point->core.x - origin.x);
        lanes.core_y[i][0] = (float)(point->core.y - origin.y);
        lanes.separation[i][0] = i < manifold->count ? (float)point->separation : ABSENT;
    }
    return lanes;
}

static void collide_singly(World *world, const Sides *sides) {
    Pair pair = sides->pair;
    if (!(pair.b & SEGMENT_BIT) && movers_only_sense(world, pair)) {
        world->watched.items[sides->watched].clearance =
            manifolds_sense(world, pair, 0, 0) ? INFINITY : 0;
        return;
    }
    Placement placements[2];
    list_near_pieces(world, sides, placements);
    list_each (pieces, &world->piece_pairs) {
        PieceContact contact =
            pieces_collide(world, *pieces, placements, pieces_touch(world, *pieces));
        ManifoldLanes lanes = lanes_of_contact(&contact, placements[0].pose.at);
        PieceBatch batch = {
            .sources = {{pair, sides->watched, (uint32_t)pieces->piece_a << 16 | pieces->piece_b,
                         sides->hash}},
            .count = 1};
        set_lane(&batch.pairs, 0, sides, NULL, NULL);
        fill_spare_lanes(&batch.pairs, 1);
        manifolds_sort(world, &batch, &lanes);
    }
}

// Pairs

void narrow_phase_begin(NarrowPhase *phase, World *world) {
    phase->world = world;
    list_clear_to(&world->watched, WATCHED_SCRATCH);
    if (!world->touches.buckets.count)
        touches_index(&world->touches);
    for (size_t i = 0; i < COUNT_OF(phase->batches); i++)
        phase->batches[i].count = phase->batches[i].endless = 0;
}

void narrow_phase_add_segment(NarrowPhase *phase, Pair pair) {
    World *world = phase->world;
    const WallSegment *segment = segment_of(world, pair.b);
    const Side *side = side_of(world, pair.b);
    Stance still = {STILL_STANCE, .bounce = segment->bounce, .friction = segment->friction};
    Sides sides = {pair, stance_of(world, pair.a), &still, .watched = world->watched.count,
                   .hash = touches_hash(world->colliders[pair.a].id, segment->object.id)};
    list_push(&world->watched, (WatchedPair){pair, .clearance = INFINITY});
    if (sides.a->hulls && segment->is_plain &&
        (side->kind == SIDE_EDGE || (side->kind == SIDE_LINE && !vec_equal(side->a, side->b))))
        enqueue_straight_side(phase, sides);
    else
        collide_singly(world, &sides);
}

// For each lane of a chunk, as in Sides.
typedef struct {
    uint32_t watched[CHUNK], hashes[CHUNK];
} Lookups;

// It fills them in where they lie, since a copy would wait for these narrow stores.
INLINE void sides_set(Sides *sides, const World *world, const PairChunk *chunk,
                      const Lookups *lookups, size_t lane) {
    uint32_t a = chunk->a[lane], b = chunk->b[lane];
    sides->pair = (Pair){a, b};
    sides->a = &world->stances.items[a];
    sides->b = &world->stances.items[b];
    sides->offset = (FloatVec){chunk->offset_x[lane], chunk->offset_y[lane]};
    sides->watched = lookups->watched[lane];
    sides->hash = lookups->hashes[lane];
}

static CLONED void add_unusual(NarrowPhase *phase, const PairChunk *chunk, const Lookups *lookups,
                               uint64_t lanes) {
    Sides all[CHUNK];
    EACH_BIT (lane, lanes) {
        Sides *sides = &all[lane];
        sides_set(sides, phase->world, chunk, lookups, lane);
        float span = fabsf(chunk->offset_x[lane]) + fabsf(chunk->offset_y[lane]);
        if (!sides->a->hulls || !sides->b->hulls || span == 0 ||
            span > MAX_OFFSET * thinner(sides)) {
            collide_singly(phase->world, sides);
            lanes ^= 1ULL << lane;
            continue;
        }
        sides->counts[0] = sides->a->hulls->count;
        sides->counts[1] = sides->b->hulls->count;
        if (sides->counts[0] * sides->counts[1] > MAX_PAIRS_TRIED) {
            enqueue_of_many(phase, sides);
            lanes ^= 1ULL << lane;
        }
    }
    enqueue_nearby(phase, all, lanes);
}

// Watches the pairs that meet, and returns them. `places` gets their positions in that list.
INLINE uint64_t watch(World *world, const PairChunk *chunk, uint32_t places[CHUNK]) {
    uint64_t lanes = chunk->is_rigid;
    EACH_BIT (lane, lanes & chunk->are_linked)
        lanes ^= (uint64_t)movers_are_exempt(world, (Pair){chunk->a[lane], chunk->b[lane]}) << lane;
    list_reserve(&world->watched, world->watched.count + CHUNK);
    WatchedPair *watched = world->watched.items;
    uint32_t count = world->watched.count;
    EACH_BIT (lane, lanes & chunk->is_unwatched)
        places[lane] = lane;
    EACH_BIT (lane, lanes & ~chunk->is_unwatched)
        watched[places[lane] = count++] = (WatchedPair){
            {chunk->a[lane], chunk->b[lane]}, chunk->clearance[lane], chunk->is_throng >> lane & 1};
    world->watched.count = count;
    return lanes;
}

// Two like movers of one piece each go straight to the kernel.
CLONED void narrow_phase_add_movers(NarrowPhase *phase, const PairChunk *chunk) {
    World *world = phase->world;
    Lookups lookups;
    uint64_t near = watch(world, chunk, lookups.watched) & ~chunk->is_far, usual = 0;
    assert(world->stances.count == world->count);
    const Stance *stances = world->stances.items;
    EACH_BIT (lane, near) {
        uint32_t a = chunk->a[lane], b = chunk->b[lane];
        lookups.hashes[lane] = touches_hash(world->colliders[a].id, world->colliders[b].id);
        __builtin_prefetch(touches_bucket_at(&world->touches, lookups.hashes[lane]));
        __builtin_prefetch(&stances[a]);
        __builtin_prefetch(&stances[b]);
    }
    EACH_BIT (lane, near & chunk->has_plain_disc) {
        stance_of(world, chunk->a[lane]);
        stance_of(world, chunk->b[lane]);
    }
    EACH_BIT (lane, near) {
        const Stance *a = &stances[chunk->a[lane]], *b = &stances[chunk->b[lane]];
        float span = fabsf(chunk->offset_x[lane]) + fabsf(chunk->offset_y[lane]);
        usual |= (uint64_t)(a->is_single & b->is_single & (span > 0) &
                            (span < MAX_USUAL_OFFSET * least(a->extent, b->extent)))
                 << lane;
    }
    EACH_BIT (lane, usual) {
        Sides sides;
        sides_set(&sides, world, chunk, &lookups, lane);
        enqueue(phase, &sides, 0, 0, sides.b->hulls);
    }
    if (near & ~usual)
        add_unusual(phase, chunk, &lookups, near & ~usual);
}

void narrow_phase_finish(NarrowPhase *phase) {
    for (size_t i = 0; i < COUNT_OF(phase->batches); i++)
        if (phase->batches[i].count)
            flush(phase->world, &phase->batches[i]);
}
