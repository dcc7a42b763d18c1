#include "physics/manifolds.h"

#include "physics/colours.h"
#include "physics/contact_reports.h"
#include "physics/pieces.h"

// The separation of a point that a manifold does not have.
#define ABSENT 1e6F

// The shares of the thinner piece by which a pair may move unswept: one that the solver holds, and
// one that only grazes.
#define HELD_CLEARANCE 0.1
#define GRAZING_CLEARANCE 0.02

enum { TANGENT = 2 };

Touch *pieces_keep_touch(World *world, PiecePair pieces, Vec normal) {
    TouchKey key = pieces_key(world, pieces);
    Touch *touch = touches_keep(&world->touches, &key, pieces.pair.a);
    if (!touch)
        return NULL;
    // The old impulses would throw it if they suited another face, or another place or mass.
    if (vec_dot(vec_widen(touch->normal), normal) < 0.7 ||
        pair_has_flag(world, pieces.pair, BODY_PLACED))
        memset(touch->impulses, 0, sizeof touch->impulses);
    touch->normal = vec_narrow(normal);
    return touch;
}

void touch_add_force(Touch *touch, Vec force, Vec arm) {
    Vec old = vec_widen(touch->force);
    double weight = vec_length(force);
    if (weight > 0)
        touch->centre = vec_narrow(
            vec_lerp(vec_widen(touch->centre), arm, weight / (weight + vec_length(old))));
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

static Twist start_twist(const World *world, uint32_t side) {
    if (side & SEGMENT_BIT)
        return (Twist){0};
    return (Twist){world->bodies[side].velocity, mover_start_omega(world, side)};
}

// Whether a point is left to the solver. One that would bounce is not, nor one that the turning of
// the two may make bounce within the tick.
static bool is_lasting(const World *world, Pair pair, const Placement sides[2],
                       const PieceContact *contact, uint32_t point, double rest_speed) {
    const Manifold *manifold = &contact->manifold;
    Twist a = start_twist(world, pair.a), b = start_twist(world, pair.b);
    double closing = manifold_closing(manifold, point, sides, a, b),
           separation = manifold->points[point].separation,
           reach = lesser(rest_speed * world->tick, contact->extent) + TOUCHING;
    if (pair_material(world, pair).bounce == 0)
        return separation < reach + CONTACT_MARGIN * contact->extent &&
               (closing <= rest_speed || is_gentle(world, pair, closing, contact->extent));
    double turning =
               (sides[0].arm > 0 ? fabs(a.angular) : 0) + (sides[1].arm > 0 ? fabs(b.angular) : 0),
           sliding = vec_distance(a.linear, b.linear) + fabs(a.angular) * sides[0].arm +
                     fabs(b.angular) * sides[1].arm;
    bool is_clear = separation > -CONTACT_MARGIN * contact->extent;
    return separation < reach &&
           closing + (is_clear && rest_speed == 0 ? turning * sliding * world->tick : 0) <=
               rest_speed;
}

// Returns the pieces' clearance.
static double collect_pieces(World *world, PiecePair pieces, const Placement sides[2]) {
    Touch *touch = pieces_touch(world, pieces);
    PieceContact contact = pieces_collide(world, pieces, sides, touch);
    Manifold *manifold = &contact.manifold;
    double gap = manifold->axis.separation;
    if (!contact.is_solid || !manifold->count)
        return greater(gap, 0) + GRAZING_CLEARANCE * contact.extent;
    double rest_speed = pieces_rest_speed(world, pieces.pair, manifold->axis.normal, touch),
           clearance =
               lesser(greater(gap, 0) + HELD_CLEARANCE * contact.extent, gap + contact.depth / 2);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < manifold->count; i++) {
        if (is_lasting(world, pieces.pair, sides, &contact, i, rest_speed))
            manifold->points[kept++] = manifold->points[i];
        else
            clearance = lesser(clearance, manifold->points[i].separation);
    }
    manifold->count = kept;
    if (kept || (touch && gap < CONTACT_MARGIN * contact.extent))
        touch = pieces_keep_touch(world, pieces, manifold->axis.normal);
    if (kept && touch)
        list_push(&world->staged_manifolds,
                  (StagedManifold){.pair = pieces.pair,
                                   .touch = (uint32_t)(touch - world->touches.list.items),
                                   .manifold = *manifold});
    else if (touch)
        memset(touch->impulses, 0, sizeof touch->impulses);
    return kept ? clearance : gap;
}

void manifolds_collect(World *world, Pair pair) {
    bool is_segment = pair.b & SEGMENT_BIT;
    if (!is_segment && movers_only_sense(world, pair)) {
        if (!manifolds_sense(world, pair, 0, 0))
            list_push(&world->watched, (WatchedPair){pair, 0});
        return;
    }
    Placement sides[2] = {placement_of(world, pair.a, 0), placement_of(world, pair.b, 0)};
    double extent = lesser(mover_extent(world, pair.a),
                           is_segment ? INFINITY : mover_extent(world, pair.b)),
           clearance =
               CONTACT_MARGIN * extent + lesser(4 * pair_motion(world, pair), extent) + TOUCHING;
    pieces_near(world, pair, sides, clearance);
    list_each (pieces, &world->piece_pairs)
        clearance = lesser(clearance, collect_pieces(world, *pieces, sides));
    list_push(&world->watched, (WatchedPair){pair, clearance});
}

static uint32_t take_lane(Colour *colour, bool alone) {
    uint32_t position = colour->manifold_lanes;
    if (position % BATCH_WIDTH == 0)
        list_push(&colour->manifolds, (ManifoldBatch){0});
    colour->manifold_lanes += alone ? BATCH_WIDTH : 1;
    return position;
}

// Each old impulse goes to the nearest of the new points.
static void warm_start(const World *world, const StagedManifold *staged, ManifoldBatch *batch,
                       uint32_t lane) {
    const Manifold *manifold = &staged->manifold;
    Touch *touch = &world->touches.list.items[staged->touch];
    float scale = (float)(world->solver.kick / world->solver.substep);
    Vec arms[2] = {0};
    for (uint32_t i = 0; i < 2; i++)
        arms[i] = vec_sub(manifold_point(manifold, i < manifold->count ? i : 0),
                          world->bodies[staged->pair.a].at);
    for (int old = 0; old < 2; old++) {
        Vec arm = vec_widen(touch->arms[old]);
        int nearest = vec_length2(vec_sub(arms[1], arm)) < vec_length2(vec_sub(arms[0], arm));
        batch->impulse[nearest][lane] += touch->impulses[old] * scale;
    }
    batch->impulse[TANGENT][lane] = touch->impulses[TANGENT] * scale;
    touch->arms[0] = vec_narrow(arms[0]);
    touch->arms[1] = vec_narrow(arms[1]);
}

static void load(World *world, StagedManifold *staged) {
    const Manifold *manifold = &staged->manifold;
    Pair pair = staged->pair, bodies;
    bool is_segment = pair.b & SEGMENT_BIT;
    staged->colour = solver_add_pair(world, pair, is_segment, &bodies);
    Colour *colour = &world->solver.colours[staged->colour];
    // Contacts that found no colour may share bodies, so each gets a batch to itself.
    staged->position = take_lane(colour, staged->colour == OVERFLOW_COLOUR);
    ManifoldBatch *batch = &colour->manifolds.items[staged->position / BATCH_WIDTH];
    uint32_t lane = staged->position % BATCH_WIDTH;

    // The solver's first body is the reference. A segment takes the other side's centre.
    int own = !manifold->a_is_reference;
    Vec centres[2], normal = vec_scale(manifold->axis.normal, own ? -1 : 1);
    centres[own] = world->bodies[pair.a].at;
    centres[!own] = is_segment ? centres[own] : world->bodies[pair.b].at;
    float *inverse_radii[2] = {batch->inverse_radius_a, batch->inverse_radius_b},
          *rim_inverse_masses[2] = {batch->rim_inverse_mass_a, batch->rim_inverse_mass_b};
    for (int side = 0; side < (is_segment ? 1 : 2); side++) {
        uint32_t mover = side ? pair.b : pair.a;
        inverse_radii[own ^ side][lane] = 1 / world->bodies[mover].radius;
        rim_inverse_masses[own ^ side][lane] = mover_rim_inverse_mass(world, mover);
    }
    batch->a[lane] = own ? bodies.b : bodies.a;
    batch->b[lane] = own ? bodies.a : bodies.b;
    batch->normal_x[lane] = (float)normal.x;
    batch->normal_y[lane] = (float)normal.y;
    batch->offset_x[lane] = (float)(centres[1].x - centres[0].x);
    batch->offset_y[lane] = (float)(centres[1].y - centres[0].y);
    for (uint32_t i = 0; i < 2; i++) {
        const ManifoldPoint *point = &manifold->points[i < manifold->count ? i : 0];
        batch->core_x[i][lane] = (float)(point->core.x - centres[1].x);
        batch->core_y[i][lane] = (float)(point->core.y - centres[1].y);
        batch->separation[i][lane] = i < manifold->count ? (float)point->separation : ABSENT;
    }
    batch->radius[lane] = (float)manifold->radius;
    batch->curvature[lane] = (float)manifold->curvature;
    batch->friction[lane] = pair_material(world, pair).friction;
    warm_start(world, staged, batch, lane);
}

void manifolds_load(World *world, bool substepped) {
    list_each (staged, &world->staged_manifolds)
        if (pair_has_flag(world, staged->pair, BODY_SUBSTEPPED) == substepped)
            load(world, staged);
}

static void store(World *world, const StagedManifold *staged) {
    Solver *solver = &world->solver;
    const ManifoldBatch *batch =
        &solver->colours[staged->colour].manifolds.items[staged->position / BATCH_WIDTH];
    uint32_t lane = staged->position % BATCH_WIDTH;
    Touch *touch = &world->touches.list.items[staged->touch];
    for (int row = 0; row <= TANGENT; row++)
        touch->impulses[row] =
            significant(batch->impulse[row][lane] * (float)(solver->substep / solver->kick));
    double load = (double)batch->total[0][lane] + batch->total[1][lane];
    if (load > 0 || batch->separation[0][lane] < 0 || batch->separation[1][lane] < 0)
        solver->acted_on.items[batch->a[lane]] = solver->acted_on.items[batch->b[lane]] = true;
    if (!(load > 0))
        return;
    Vec normal = vec_widen(touch->normal),
        arm = vec_lerp(vec_widen(touch->arms[0]), vec_widen(touch->arms[1]),
                       batch->total[1][lane] / load),
        impulse =
            vec_add_scaled(vec_scale(normal, load), vec_left(normal), batch->total[TANGENT][lane]);
    touch_add_force(touch, vec_scale(impulse, -(double)world->def.rate * solver->kicks), arm);
    touch->bounced = false;
    touch_report(world, staged->pair, touch, vec_add(world->bodies[staged->pair.a].at, arm),
                 load * solver->kicks);
}

void manifolds_store(World *world, bool substepped) {
    list_each (staged, &world->staged_manifolds)
        if (pair_has_flag(world, staged->pair, BODY_SUBSTEPPED) == substepped)
            store(world, staged);
}
