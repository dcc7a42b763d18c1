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

// `flags` are those of both sides.
INLINE void load(World *world, Pair pair, uint32_t flags, const ManifoldConstraint *constraint) {
    Pair bodies;
    uint32_t index =
        solver_add_pair(world, pair, pair.b & SEGMENT_BIT, flags & BODY_FIXED, &bodies);
    Colour *colour = &world->solver.colours[index];
    if (index == OVERFLOW_COLOUR && colour->manifolds.count > SPARE_OVERFLOW + world->awake.count)
        return;
    uint32_t position = colour->manifold_lanes++;
    if (position % BATCH_WIDTH == 0)
        list_resize(&colour->manifolds, position / BATCH_WIDTH + 1);
    uint32_t swap = (bodies.a ^ bodies.b) & -(uint32_t)(constraint->side < 0);
    manifold_batch_set(&colour->manifolds.items[position / BATCH_WIDTH], position % BATCH_WIDTH,
                       bodies.a ^ swap, bodies.b ^ swap, constraint);
    // Contacts that found no colour may share bodies, so each gets a batch to itself.
    if (index == OVERFLOW_COLOUR)
        colour_close_batches(colour);
}

void manifolds_load(World *world, bool substepped) {
    list_each (staged, &world->staged_manifolds)
        if (pair_has_flag(world, staged->pair, BODY_SUBSTEPPED) == substepped)
            load(world, staged->pair, BODY_FIXED, &staged->constraint);
}

// Sorting

// One pair of pieces in a batch.
typedef struct {
    const ManifoldLanes *manifolds;
    const Assessment *assessment;
    const Stance *a, *b;
    uint32_t lane;
    Pair pair;
} Lane;

#define MANIFOLD(column) (own->manifolds->column[own->lane])
#define ASSESSED(column) (own->assessment->column[own->lane])

static Vec normal_of(const Lane *own) {
    return (Vec){MANIFOLD(normal_x), MANIFOLD(normal_y)};
}

INLINE ManifoldConstraint constraint_of(const World *world, const Lane *own, const Touch *touch) {
    return (ManifoldConstraint){.touch = (uint32_t)(touch - world->touches.list.items),
                                .side = ASSESSED(side),
                                .normal = {ASSESSED(normal_x), ASSESSED(normal_y)},
                                .offset = {ASSESSED(offset_x), ASSESSED(offset_y)},
                                .cores = {{ASSESSED(core_x[0]), ASSESSED(core_y[0])},
                                          {ASSESSED(core_x[1]), ASSESSED(core_y[1])}},
                                .separations = {MANIFOLD(separation[0]), MANIFOLD(separation[1])},
                                .radius = MANIFOLD(radius),
                                .curvature = MANIFOLD(curvature),
                                .friction = ASSESSED(friction)};
}

INLINE void stage(World *world, const Lane *own, Touch *touch,
                  const ManifoldConstraint *constraint) {
    uint32_t flags = own->a->flags | own->b->flags;
    touch_keep(touch);
    if (flags & BODY_PLACED)
        touch_unload(touch);
    if (world->links.awake.count)
        list_push(&world->staged_manifolds, (StagedManifold){own->pair, *constraint});
    else
        load(world, own->pair, flags, constraint);
}

// Whether a point is left to the solver. One that would bounce is not, nor one that the turning of
// the two may make bounce within the tick.
static bool is_lasting(const World *world, const Lane *own, uint32_t point, double rest_speed) {
    double closing = ASSESSED(closing[point]), separation = MANIFOLD(separation[point]),
           extent = MANIFOLD(extent), reach = lesser(rest_speed * world->tick, extent) + TOUCHING;
    if (ASSESSED(bounce) == 0)
        return separation < reach + CONTACT_MARGIN * extent &&
               (closing <= rest_speed || is_gentle(world, own->pair, closing, extent));
    if (rest_speed == 0 && separation > -CONTACT_MARGIN * extent) {
        const Stance *a = own->a, *b = own->b;
        double sliding = vec_distance(vec_widen(a->velocity), vec_widen(b->velocity)) +
                         fabsf(a->omega) * a->arm + fabsf(b->omega) * b->arm;
        closing += (fabsf(a->omega) + fabsf(b->omega)) * sliding * world->tick;
    }
    return separation < reach && closing <= rest_speed;
}

// The solver gets the points that rest, and the sweep the others. Returns the clearance.
static __attribute__((noinline)) float sort_points(World *world, Lane lane, TouchKey key,
                                                   Touch *touch) {
    const Lane *own = &lane;
    double rest_speed = pieces_rest_speed(world, own->pair, normal_of(own), touch);
    bool lasts[2] = {is_lasting(world, own, 0, rest_speed), is_lasting(world, own, 1, rest_speed)};
    if (!lasts[0] && !lasts[1]) {
        if (touch && MANIFOLD(gap) < CONTACT_MARGIN * MANIFOLD(extent)) {
            touch_keep(touch);
            touch_unload(touch);
            touch->normal = vec_narrow(normal_of(own));
        }
        return MANIFOLD(gap);
    }
    touch = touch ? touch : touches_add(&world->touches, key, own->pair.a);
    if (!touch)
        return MANIFOLD(gap);
    ManifoldConstraint constraint = constraint_of(world, own, touch);
    float clearance = ASSESSED(clearance);
    if (lasts[0] != lasts[1]) {
        clearance = (float)lesser(clearance, constraint.separations[lasts[0]]);
        constraint.cores[0] = constraint.cores[1] = constraint.cores[lasts[1]];
        constraint.separations[0] = constraint.separations[lasts[1]];
        constraint.separations[1] = ABSENT;
    }
    stage(world, own, touch, &constraint);
    return clearance;
}

// The solver gets both points. Returns false if there is no room for their touch.
INLINE bool speculate(World *world, const Lane *own, TouchKey key, Touch *touch) {
    touch = touch ? touch : touches_add(&world->touches, key, own->pair.a);
    if (!touch)
        return false;
    ManifoldConstraint constraint = constraint_of(world, own, touch);
    if (ASSESSED(rebound) > 0 &&
        ASSESSED(rebound) >
            ASSESSED(bounce) * pieces_rest_speed(world, own->pair, normal_of(own), touch))
        constraint.rebound = ASSESSED(rebound);
    stage(world, own, touch, &constraint);
    return true;
}

void manifolds_sort(World *world, const PieceBatch *batch, const ManifoldLanes *manifolds) {
    Assessment assessment;
    world->kernels->assess(&batch->pairs, manifolds, (float)world->tick, world->is_busy,
                           &assessment);
    WatchedPair *watched = world->watched.items;
    EACH_BIT (lane, assessment.is_near & ((1U << batch->count) - 1)) {
        PieceSource source = batch->sources[lane];
        Lane own = {manifolds,
                    &assessment,
                    batch->pairs.stances[0][lane],
                    batch->pairs.stances[1][lane],
                    lane,
                    watched[source.watched].pair};
        TouchKey key = touch_key_in_order(world, own.pair, source.pieces);
        Touch *touch = touches_find(&world->touches, &key);
        // What bears a load is no graze, however narrow the ledge.
        if (manifolds->grazes >> lane & 1 && !touch_is_loaded(touch))
            assessment.clearance[lane] = assessment.passing[lane];
        else if (!(assessment.is_speculative >> lane & 1))
            assessment.clearance[lane] = sort_points(world, own, key, touch);
        else if (!speculate(world, &own, key, touch))
            assessment.clearance[lane] = manifolds->gap[lane];
    }
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        float *least = &watched[batch->sources[lane].watched].clearance;
        *least = *least < assessment.clearance[lane] ? *least : assessment.clearance[lane];
    }
}

// Out again

static void report(World *world, const ManifoldBatch *batch, uint32_t lane, Touch *touch) {
    uint32_t other = batch->side[lane] > 0 ? batch->b[lane] : batch->a[lane];
    Pair pair = {touch->mover, other ? world->solver.movers.items[other]
                                     : segment_with_key(world, touch->key.segment) | SEGMENT_BIT};
    touch->bounced = false;
    touch_report(world, pair, touch, vec_add(world->bodies[pair.a].at, vec_widen(touch->centre)),
                 ((double)batch->total[0][lane] + batch->total[1][lane]) * world->solver.kicks);
}

void manifolds_store(World *world, const Colour *colour) {
    Solver *solver = &world->solver;
    Touch *touches = world->touches.list.items;
    bool *acted_on = solver->acted_on.items;
    list_each (batch, &colour->manifolds) {
        const ManifoldBatch *ahead =
            batch + 2 < colour->manifolds.items + colour->manifolds.count ? batch + 2 : batch;
        world->kernels->remember(touches, batch, (float)(solver->substep / solver->kick),
                                 -(float)(world->def.rate * solver->kicks));
        for (uint32_t lane = 0; lane < BATCH_WIDTH; lane++) {
            __builtin_prefetch(&touches[ahead->touch[lane]].normal);
            __builtin_prefetch(&touches[ahead->touch[lane]].centre.y);
            Touch *touch = &touches[batch->touch[lane]];
            bool is_loaded = batch->total[0][lane] + batch->total[1][lane] > 0,
                 acted = is_loaded | (batch->pushed[lane] > 0);
            acted_on[batch->a[lane] * acted] = acted_on[batch->b[lane] * acted] = true;
            if (is_loaded & (!touch->reported | touch->bounced))
                report(world, batch, lane, touch);
        }
    }
}
