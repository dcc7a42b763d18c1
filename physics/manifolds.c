#include "physics/manifolds.h"

#include "base/inline.h"
#include "physics/colours.h"
#include "physics/contact_reports.h"
#include "physics/pieces.h"
#include "physics/walls.h"

// Contacts that find no colour are dear. Past one for each mover and this many more, they are left
// alone until some of the others have parted.
enum { SPARE_OVERFLOW = 2048 };

// Touches

Touch *pieces_keep_touch(World *world, PiecePair pieces, Vec normal) {
    Touch *touch = touches_keep(&world->touches, pieces_key(world, pieces), pieces.pair.a);
    if (!touch)
        return NULL;
    // The old impulses would throw it if they suited another face, or another place or mass.
    if (vec_dot(vec_widen(touch->normal), normal) < SAME_FACE_COSINE ||
        pair_has_flag(world, pieces.pair, BODY_PLACED))
        touch_unload(touch);
    touch->normal = vec_narrow(normal);
    return touch;
}

void touch_add_force(Touch *touch, Vec force, Vec arm) {
    Vec old = vec_widen(touch->force);
    if (!vec_is_zero(old))
        arm = vec_lerp(arm, vec_widen(touch->centre),
                       vec_length(old) / (vec_length(old) + vec_length(force)));
    touch->centre = vec_narrow(arm);
    touch->force = vec_narrow(vec_add(old, force));
}

bool manifolds_sense(World *world, Pair pair, double time, double reach) {
    Placement sides[2] = {placement_of(world, pair.a, time), placement_of(world, pair.b, time)};
    pieces_near(world, pair, sides, reach);
    list_each (pieces, &world->piece_pairs) {
        Manifold manifold = pieces_collide(world, *pieces, sides, NULL).manifold;
        Touch *touch =
            manifold.axis.separation < reach
                ? pieces_keep_touch(world, (PiecePair){.pair = pair}, manifold.axis.normal)
                : NULL;
        if (!touch)
            continue;
        touch_report(world, pair, touch,
                     manifold.count ? manifold_point(&manifold, 0) : sides[0].pose.at, 0);
        return true;
    }
    return false;
}

// Into the solver

INLINE void put_in_colour(World *world, ColouredPair bodies, const ManifoldConstraint *constraint) {
    Colour *colour = &world->solver.colours[bodies.colour];
    if (__builtin_expect(bodies.colour != OVERFLOW_COLOUR, true) ||
        colour->manifolds.count <= SPARE_OVERFLOW + world->awake.count)
        colour_add_manifold(colour, bodies, constraint,
                            &world->touches.list.items[constraint->touch]);
}

static void load_manifold(World *world, Pair pair, const ManifoldConstraint *constraint) {
    put_in_colour(world, colour_pair(world, pair), constraint);
}

void manifolds_load(World *world, bool substepped) {
    list_each (staged, &world->staged_manifolds)
        if (pair_has_flag(world, staged->pair, BODY_SUBSTEPPED) == substepped)
            load_manifold(world, staged->pair, &staged->constraint);
}

// Sorting

// A batch of pieces on its way to the solver.
typedef struct {
    const PieceBatch *batch;
    const ManifoldLanes *manifolds;
    Assessment assessment;
    uint32_t touches[BATCH_WIDTH]; // their positions counted from 1, or 0
} Sorting;

#define MANIFOLD(column) (own->manifolds->column[lane])
#define ASSESSED(column) (own->assessment.column[lane])
#define CONSTRAINT(member) (own->assessment.constraints[lane].member)

static Vec normal_of(const Sorting *own, uint32_t lane) {
    return (Vec){MANIFOLD(normal_x), MANIFOLD(normal_y)};
}

INLINE Touch *touch_of(const World *world, const Sorting *own, uint32_t lane) {
    return own->touches[lane] ? &world->touches.list.items[own->touches[lane] - 1] : NULL;
}

INLINE TouchKey key_of(const World *world, const Sorting *own, uint32_t lane) {
    const PieceSource *source = &own->batch->sources[lane];
    return touch_key_in_order(world, source->pair, source->pieces);
}

// The solver would stop them one after another, and so give a flat landing a spin.
static bool has_many_pieces(const World *world, Pair pair) {
    return mover_piece_count(world, pair.a) > 1 ||
           (!(pair.b & SEGMENT_BIT) && mover_piece_count(world, pair.b) > 1);
}

// Whether a point is left to the solver. One that would bounce is not, nor one that the turning of
// the two may make bounce within the tick.
static bool is_lasting(const World *world, const Sorting *own, uint32_t lane, uint32_t point,
                       double rest_speed) {
    Pair pair = own->batch->sources[lane].pair;
    double closing = ASSESSED(closing[point]), separation = MANIFOLD(separation[point]),
           extent = MANIFOLD(extent), reach = lesser(rest_speed * world->tick, extent) + TOUCHING;
    if (ASSESSED(bounce) == 0)
        return separation < reach + CONTACT_MARGIN * extent &&
               (closing <= rest_speed ||
                (is_gentle(world, pair, closing, extent) && !has_many_pieces(world, pair)));
    if (rest_speed == 0 && separation > -CONTACT_MARGIN * extent) {
        const Stance *a = own->batch->pairs.stances[0][lane],
                     *b = own->batch->pairs.stances[1][lane];
        double sliding = vec_distance(vec_widen(a->velocity), vec_widen(b->velocity)) +
                         fabsf(a->omega) * a->arm + fabsf(b->omega) * b->arm;
        closing += (fabsf(a->omega) + fabsf(b->omega)) * sliding * world->tick;
    }
    return separation < reach && closing <= rest_speed;
}

// A push that comes through links shows only in the impacts that it caused in the last tick.
static double rest_speed_of(const World *world, const Sorting *own, uint32_t lane) {
    Pair pair = own->batch->sources[lane].pair;
    const Touch *touch = touch_of(world, own, lane);
    Vec normal = normal_of(own, lane);
    if (touch && !touch_is_loaded(touch) && pair_has_flag(world, pair, BODY_LINKED))
        return rest_speed(world, pair, normal,
                          -vec_dot(vec_widen(touch->force), normal) * world->solver.substep);
    return pieces_rest_speed(world, pair, normal, touch);
}

// The solver gets the points that rest, and the sweep the others. Returns whether any rests.
static bool sort_points(World *world, Sorting *own, uint32_t lane) {
    double rest_speed = rest_speed_of(world, own, lane);
    bool lasts[2] = {is_lasting(world, own, lane, 0, rest_speed),
                     is_lasting(world, own, lane, 1, rest_speed)};
    if (lasts[0] != lasts[1]) {
        ASSESSED(clearance) = (float)lesser(ASSESSED(clearance), MANIFOLD(separation[lasts[0]]));
        CONSTRAINT(core_x[lasts[0]]) = CONSTRAINT(core_x[lasts[1]]);
        CONSTRAINT(core_y[lasts[0]]) = CONSTRAINT(core_y[lasts[1]]);
        CONSTRAINT(separation[0]) = CONSTRAINT(separation[lasts[1]]);
        CONSTRAINT(separation[1]) = ABSENT;
    }
    if (lasts[0] || lasts[1])
        return true;
    Touch *touch = touch_of(world, own, lane);
    if (touch && MANIFOLD(gap) < CONTACT_MARGIN * MANIFOLD(extent)) {
        touch_keep(touch);
        touch_unload(touch);
        touch->normal = vec_narrow(normal_of(own, lane));
    }
    return false;
}

// Returns whether the solver gets it, and then it has a touch.
static __attribute__((noinline)) bool sort_lane(World *world, Sorting *own, uint32_t lane) {
    Touch *touch = touch_of(world, own, lane);
    // What bears a load is no graze, however narrow the ledge.
    if (own->manifolds->grazes >> lane & 1 && !touch_is_loaded(touch)) {
        ASSESSED(clearance) = ASSESSED(passing);
        return false;
    }
    if (!(own->assessment.is_speculative >> lane & 1) && !sort_points(world, own, lane))
        touch = NULL;
    else if (!touch)
        touch = touches_add(&world->touches, key_of(world, own, lane),
                            own->batch->sources[lane].pair.a);
    if (!touch) {
        ASSESSED(clearance) = MANIFOLD(gap);
        return false;
    }
    own->touches[lane] = (uint32_t)(touch - world->touches.list.items) + 1;
    if (CONSTRAINT(rebound) > 0 &&
        CONSTRAINT(rebound) <= ASSESSED(bounce) * rest_speed_of(world, own, lane))
        CONSTRAINT(rebound) = 0;
    if (own->assessment.is_placed >> lane & 1)
        touch_unload(touch);
    return true;
}

static CLONED void load_lanes(World *world, Sorting *own, uint32_t lanes) {
    const PieceSource *sources = own->batch->sources;
    const ManifoldConstraint *constraints = own->assessment.constraints;
    EACH_BIT (lane, lanes) {
        CONSTRAINT(touch) = own->touches[lane] - 1;
        touch_keep(&world->touches.list.items[own->touches[lane] - 1]);
    }
    if (world->links.awake.count) {
        EACH_BIT (lane, lanes)
            list_push(&world->staged_manifolds,
                      (StagedManifold){sources[lane].pair, constraints[lane]});
        return;
    }
    EACH_BIT (lane, lanes & own->assessment.is_fixed)
        load_manifold(world, sources[lane].pair, &constraints[lane]);
    IndexList movers = world->solver.movers;
    EACH_BIT (lane, lanes & ~own->assessment.is_fixed)
        put_in_colour(world, colour_free_pair(&movers, world->colliders, sources[lane].pair),
                      &constraints[lane]);
    world->solver.movers.count = movers.count;
}

// In a busy world most pairs are speculative and were in contact before, and need no sorting.
void manifolds_sort(World *world, const PieceBatch *batch, const ManifoldLanes *manifolds) {
    Sorting own;
    own.batch = batch;
    own.manifolds = manifolds;
    const Assessment *assessment = &own.assessment;
    world->kernels->assess(&batch->pairs, manifolds, (float)world->tick, world->is_busy,
                           &own.assessment);
    uint32_t near = assessment->is_near & ((1U << batch->count) - 1), known = 0;
    EACH_BIT (lane, near) {
        TouchKey key = key_of(world, &own, lane);
        own.touches[lane] = touches_seek(&world->touches, &key, batch->sources[lane].hash);
        known |= (uint32_t)(own.touches[lane] != 0) << lane;
    }
    uint32_t lasting = known & assessment->is_speculative &
                       ~(manifolds->grazes | assessment->rebounds | assessment->is_placed);
    EACH_BIT (lane, near & ~lasting)
        lasting |= (uint32_t)sort_lane(world, &own, lane) << lane;
    load_lanes(world, &own, lasting);
    WatchedPair *watched = world->watched.items;
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        float *least = &watched[batch->sources[lane].watched].clearance;
        *least = *least < assessment->clearance[lane] ? *least : assessment->clearance[lane];
    }
}

// Out again

static void report(World *world, const ManifoldBatch *batch, uint32_t lane, Touch *touch) {
    uint32_t other = batch->side[lane] > 0 ? batch->b[lane] : batch->a[lane];
    Pair pair = {touch->mover, other ? world->solver.movers.items[body_at_offset(other)]
                                     : segment_with_key(world, touch->key.segment) | SEGMENT_BIT};
    touch->bounced = false;
    touch_report(world, pair, touch, vec_add(world->bodies[pair.a].at, vec_widen(touch->centre)),
                 ((double)batch->total[0][lane] + batch->total[1][lane]) * world->solver.kicks);
}

void manifolds_store(World *world, const ManifoldBatch *batches, uint32_t count) {
    Solver *solver = &world->solver;
    Touch *touches = world->touches.list.items;
    float scale = (float)(solver->substep / solver->kick),
          per_impulse = -(float)(world->def.rate * solver->kicks);
    for (const ManifoldBatch *batch = batches, *end = batches + count; batch < end; batch++) {
        const ManifoldBatch *ahead = batch + 1 < end ? batch + 1 : batch;
        for (uint32_t lane = 0; lane < BATCH_WIDTH; lane++) {
            __builtin_prefetch(&touches[ahead->touch[lane]].normal);
            __builtin_prefetch(&touches[ahead->touch[lane]].centre.y);
        }
        EACH_BIT (lane, world->kernels->remember(touches, batch, scale, per_impulse,
                                                 solver->acted_on.items))
            report(world, batch, lane, &touches[batch->touch[lane]]);
    }
}
