#include "physics/manifolds.h"

#include "physics/colours.h"
#include "physics/contact_reports.h"
#include "physics/pieces.h"
#include "physics/walls.h"

// The shares of the thinner piece by which a pair may move unswept: one that the solver holds, and
// one that only grazes.
#define HELD_CLEARANCE 0.1F
#define GRAZING_CLEARANCE 0.02F

// A speculative contact does not bounce by less than this share of the thinner piece in a tick.
#define LEAST_REBOUND 0.002F

#define INLINE static inline __attribute__((always_inline))

enum { TANGENT = 2 };

// Touches

// `touch` is the one that has this key, or NULL.
INLINE Touch *keep_touch(World *world, Pair pair, const TouchKey *key, Touch *touch,
                         FloatVec normal) {
    touch = touch ? touch : touches_add(&world->touches, key, pair.a);
    if (!touch)
        return NULL;
    touch_keep(touch);
    // The old impulses would throw it if they suited another face, or another place or mass.
    if (touch->normal.x * normal.x + touch->normal.y * normal.y < 0.7F ||
        pair_has_flag(world, pair, BODY_PLACED))
        memset(touch->impulses, 0, sizeof touch->impulses);
    touch->normal = normal;
    return touch;
}

Touch *pieces_keep_touch(World *world, PiecePair pieces, Vec normal) {
    TouchKey key = pieces_key(world, pieces);
    return keep_touch(world, pieces.pair, &key, touches_find(&world->touches, &key),
                      vec_narrow(normal));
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

INLINE void load(World *world, const StagedManifold *staged) {
    Solver *solver = &world->solver;
    Pair bodies;
    uint32_t index = solver_add_pair(world, staged->pair, staged->pair.b & SEGMENT_BIT, &bodies);
    Colour *colour = &solver->colours[index];
    uint32_t position = colour->manifold_lanes++;
    list_reserve(&colour->manifolds, position / BATCH_WIDTH + 1);
    manifold_batch_set(&colour->manifolds.items[position / BATCH_WIDTH], position % BATCH_WIDTH,
                       staged->a_is_reference ? bodies.a : bodies.b,
                       staged->a_is_reference ? bodies.b : bodies.a, &staged->constraint);
    list_push(&solver->manifold_sources,
              (Source){staged->touch, position, index, staged->a_is_reference});
    // Contacts that found no colour may share bodies, so each gets a batch to itself.
    if (index == OVERFLOW_COLOUR)
        colour_close_batches(colour);
}

void manifolds_load(World *world, bool substepped) {
    float scale = (float)(world->solver.kick / world->solver.substep);
    list_each (staged, &world->staged_manifolds) {
        if (pair_has_flag(world, staged->pair, BODY_SUBSTEPPED) != substepped)
            continue;
        for (int row = 0; row <= TANGENT; row++)
            staged->constraint.impulses[row] *= scale;
        load(world, staged);
    }
}

// One pair of pieces in a batch.
typedef struct {
    const HullPairs *pairs;
    const ManifoldLanes *all;
    uint32_t lane;
    Pair pair;
    Material material;
} Lane;

#define OF(column) (own->all->column[own->lane])

static float distance2(FloatVec a, FloatVec b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

// Each old impulse goes to the nearest of the new points.
INLINE void warm_start(Touch *touch, const FloatVec arms[2], float impulses[3]) {
    impulses[0] = impulses[1] = 0;
    for (int old = 0; old < 2; old++) {
        float moved = touch->impulses[old] * (float)(distance2(arms[1], touch->arms[old]) <
                                                     distance2(arms[0], touch->arms[old]));
        impulses[0] += touch->impulses[old] - moved;
        impulses[1] += moved;
    }
    impulses[TANGENT] = touch->impulses[TANGENT];
    memcpy(touch->arms, arms, sizeof touch->arms);
}

// `points` has a bit for each that lasts. The solver's first body is the reference.
INLINE void stage(World *world, const Lane *own, Touch *touch, uint32_t points, float rebound) {
    bool a_is_reference = own->all->a_is_reference >> own->lane & 1;
    float of_a = a_is_reference, sign = 2 * of_a - 1;
    FloatVec offset = {own->pairs->offset_x[own->lane], own->pairs->offset_y[own->lane]},
             normal = {sign * OF(normal_x), sign * OF(normal_y)}, arms[2];
    StagedManifold staged = {own->pair,
                             (uint32_t)(touch - world->touches.list.items),
                             a_is_reference,
                             {.normal = normal,
                              .offset = {sign * offset.x, sign * offset.y},
                              .radius = OF(radius),
                              .curvature = OF(curvature),
                              .friction = own->material.friction,
                              .rebound = rebound}};
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t point = i ? points >> 1 : ~points & 1;
        FloatVec core = {OF(core_x[point]), OF(core_y[point])};
        arms[i] = (FloatVec){core.x - normal.x * OF(radius), core.y - normal.y * OF(radius)};
        staged.constraint.cores[i] = (FloatVec){core.x - of_a * offset.x, core.y - of_a * offset.y};
        staged.constraint.separations[i] = i && points != 3 ? ABSENT : OF(separation[point]);
    }
    warm_start(touch, arms, staged.constraint.impulses);
    if (world->links.awake.count)
        list_push(&world->staged_manifolds, staged);
    else
        load(world, &staged);
}

// Sorting

static Vec normal_of(const Lane *own) {
    return (Vec){OF(normal_x), OF(normal_y)};
}

// Whether a point is left to the solver. One that would bounce is not, nor one that the turning of
// the two may make bounce within the tick.
static bool is_lasting(const World *world, const Lane *own, uint32_t point, double rest_speed) {
    double closing = OF(closing[point]), separation = OF(separation[point]), extent = OF(extent),
           reach = lesser(rest_speed * world->tick, extent) + TOUCHING;
    if (own->material.bounce == 0)
        return separation < reach + CONTACT_MARGIN * extent &&
               (closing <= rest_speed || is_gentle(world, own->pair, closing, extent));
    if (rest_speed == 0 && separation > -CONTACT_MARGIN * extent) {
        const Stance *a = own->pairs->stances[0][own->lane], *b = own->pairs->stances[1][own->lane];
        double turning = (a->arm > 0 ? fabsf(a->omega) : 0) + (b->arm > 0 ? fabsf(b->omega) : 0),
               sliding = vec_distance(vec_widen(a->velocity), vec_widen(b->velocity)) +
                         fabsf(a->omega) * a->arm + fabsf(b->omega) * b->arm;
        closing += turning * sliding * world->tick;
    }
    return separation < reach && closing <= rest_speed;
}

// The speed at which a speculative contact is to part.
static float rebound_of(const World *world, const Lane *own, const Touch *touch) {
    float closing = 0, tick = (float)world->tick;
    for (int i = 0; i < 2; i++)
        if (OF(closing[i]) > closing && OF(closing[i]) * tick > OF(separation[i]))
            closing = OF(closing[i]);
    float rebound = closing * own->material.bounce;
    return rebound * tick > LEAST_REBOUND * OF(extent) &&
                   closing > pieces_rest_speed(world, own->pair, normal_of(own), touch)
               ? rebound
               : 0;
}

static float least(float a, float b) {
    return a < b ? a : b;
}

// Returns the pieces' clearance.
INLINE float sort_lane(World *world, const Lane *own, PieceSource source) {
    bool is_speculative = pair_is_speculative(world, own->pair, own->material);
    float gap = OF(gap), extent = OF(extent), room = gap > 0 ? gap : 0,
          loose = is_speculative && movers_are_free(world, own->pair) ? (float)CORE * OF(depth) : 0,
          passing = room + GRAZING_CLEARANCE * extent + loose;
    if (OF(separation[0]) == ABSENT)
        return passing;
    if (is_speculative ? !(own->all->is_near >> own->lane & 1)
                       : gap > extent * (float)(1 + CONTACT_MARGIN) + (float)TOUCHING)
        return gap + loose;
    TouchKey key = touch_key(world, own->pair, source.piece_a, source.piece_b);
    Touch *touch = touches_find(&world->touches, &key);
    // What bears a load is no graze, however narrow the ledge.
    if (own->all->grazes >> own->lane & 1 && !touch_is_loaded(touch))
        return passing;

    float clearance =
              loose > 0 ? room + loose : least(room + HELD_CLEARANCE * extent, gap + OF(depth) / 2),
          rebound = 0;
    uint32_t points = OF(separation[1]) == ABSENT ? 1 : 3;
    if (!is_speculative) {
        double rest_speed = pieces_rest_speed(world, own->pair, normal_of(own), touch);
        for (uint32_t i = 0; i < 2; i++) {
            if (!is_lasting(world, own, i, rest_speed)) {
                points &= ~(1U << i);
                clearance = least(clearance, OF(separation[i]));
            }
        }
    } else if (own->material.bounce > 0) {
        rebound = rebound_of(world, own, touch);
    }
    if (points || (touch && gap < CONTACT_MARGIN * extent))
        touch = keep_touch(world, own->pair, &key, touch, (FloatVec){OF(normal_x), OF(normal_y)});
    if (points && touch)
        stage(world, own, touch, points, rebound);
    else if (touch)
        memset(touch->impulses, 0, sizeof touch->impulses);
    return points ? clearance : gap;
}

void manifolds_sort(World *world, const PieceBatch *batch, const ManifoldLanes *manifolds) {
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        WatchedPair *watched = &world->watched.items[batch->sources[lane].watched];
        Lane own = {&batch->pairs, manifolds, lane, watched->pair,
                    pair_material(world, watched->pair)};
        watched->clearance =
            least(watched->clearance, sort_lane(world, &own, batch->sources[lane]));
    }
}

// Out again

static void report(World *world, Touch *touch, uint32_t other, Vec arm, double impulse) {
    Pair pair = {touch->mover, other ? world->solver.movers.items[other]
                                     : segment_with_key(world, touch->key.segment) | SEGMENT_BIT};
    touch_report(world, pair, touch, vec_add(world->bodies[pair.a].at, arm), impulse);
}

void manifolds_store(World *world) {
    Solver *solver = &world->solver;
    float scale = (float)(solver->substep / solver->kick),
          per_impulse = -(float)(world->def.rate * solver->kicks);
    bool *acted_on = solver->acted_on.items;
    list_each (source, &solver->manifold_sources) {
        const ManifoldBatch *batch =
            &solver->colours[source->colour].manifolds.items[source->position / BATCH_WIDTH];
        uint32_t lane = source->position % BATCH_WIDTH;
        Touch *touch = &world->touches.list.items[source->owner];
        for (int row = 0; row <= TANGENT; row++)
            touch->impulses[row] = significant(batch->impulse[row][lane] * scale);
        float load = batch->total[0][lane] + batch->total[1][lane];
        bool acted =
            (load > 0) | (batch->separation[0][lane] < 0) | (batch->separation[1][lane] < 0);
        acted_on[batch->a[lane] * acted] = acted_on[batch->b[lane] * acted] = true;
        if (!(load > 0))
            continue;
        Vec normal = vec_widen(touch->normal),
            arm = vec_lerp(vec_widen(touch->arms[0]), vec_widen(touch->arms[1]),
                           batch->total[1][lane] / load),
            impulse = vec_add_scaled(vec_scale(normal, load), vec_left(normal),
                                     batch->total[TANGENT][lane]);
        touch_add_force(touch, vec_scale(impulse, per_impulse), arm);
        touch->bounced = false;
        if (!touch->reported)
            report(world, touch, source->detail ? batch->b[lane] : batch->a[lane], arm,
                   (double)load * solver->kicks);
    }
}
