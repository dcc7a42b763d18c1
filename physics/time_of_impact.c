// Conservative advancement: time goes on by as much as cannot close the gap, whatever the turning.
// Newton's method on the points that are closing then finds the moment.
#include "physics/time_of_impact.h"

#include "physics/legs.h"

#define ARRIVED (TOUCHING / 5)

// A stride may take two pieces this share of the thinner one into each other, unseen.
#define STRIDE_DEPTH 0.04

// A speculative pair that moves more than this many depths in a tick is stopped where it meets.
#define MAX_LOOSE_MOTION 3

enum { MAX_STRIDES = 200, COST_OF_STRIDE = 4 };

Twist side_twist_at(const World *world, uint32_t side, double time) {
    return side & SEGMENT_BIT ? (Twist){0} : mover_twist_at(world, side, time);
}

static double turning_of(const Placement sides[2]) {
    return fabs(sides[0].leg.angular) * sides[0].arm + fabs(sides[1].leg.angular) * sides[1].arm;
}

static double time_to_close(const Placement sides[2], Vec normal, double gap) {
    double speed =
        vec_dot(vec_sub(sides[0].leg.linear, sides[1].leg.linear), normal) + turning_of(sides);
    return speed > 0 ? gap / speed : INFINITY;
}

static double safe_stride(const Placement sides[2], const PieceContact *contact, double depth) {
    const Manifold *manifold = &contact->manifold;
    double gap = greater(manifold->axis.separation, 0) + depth,
           stride = time_to_close(sides, manifold->axis.normal, gap);
    if (contact->is_curved) {
        // Within a ring, half of the gap is left for what the curve takes.
        double speed = vec_length(sides[0].leg.linear) + turning_of(sides);
        return manifold->curvature < 0
                   ? greater(gap / speed,
                             lesser(stride / 2, sqrt(gap / -manifold->curvature) / speed))
                   : gap / speed;
    }
    if (vec_is_zero(manifold->grazing.normal))
        return stride;
    return greater(stride, time_to_close(sides, manifold->grazing.normal,
                                         greater(manifold->grazing.separation, 0) + depth));
}

// The separation past which sides that rest on each other are stopped: a little deeper than they
// are, but never half way through.
static double floor_of(const PieceContact *contact, bool is_loose) {
    double separation = contact->manifold.axis.separation,
           core = lesser(-CORE * contact->depth, separation);
    return is_loose ? core : greater(lesser(separation, 0) - RESTING_SLOP * contact->extent, core);
}

typedef struct {
    PiecePair pieces;
    const Touch *touch;
    double time, end, floor;
    bool is_loose; // the solver will part them, so only the floor stops them
    Placement sides[2];
} Search;

// How long until a point of the manifold strikes or reaches the floor, by its present speed. 0 if
// it is there.
static double time_to_points(const World *world, const Search *search, const Manifold *manifold) {
    Pair pair = search->pieces.pair;
    double first = INFINITY;
    for (uint32_t i = 0; i < manifold->count; i++) {
        double closing = manifold_closing(manifold, i, search->sides, search->sides[0].leg,
                                          search->sides[1].leg),
               gap = manifold->points[i].separation;
        if (closing * (search->end - search->time) <= greater(gap, 0) + 1e-7)
            continue;
        bool strikes =
            !search->is_loose &&
            manifold_closing(manifold, i, search->sides, side_twist_at(world, pair.a, search->time),
                             side_twist_at(world, pair.b, search->time)) >
                pieces_rest_speed(world, pair, manifold->axis.normal, search->touch) +
                    LEAST_IMPACT_SPEED;
        gap -= strikes ? 0 : search->floor;
        first = lesser(first, gap < ARRIVED ? 0 : gap / closing);
    }
    return first;
}

static double search_pieces(World *world, Search *search, bool senses) {
    Pair pair = search->pieces.pair;
    for (int i = 0; i < MAX_STRIDES; i++) {
        world->sweep_budget -= COST_OF_STRIDE;
        PieceContact contact = pieces_collide(world, search->pieces, search->sides, search->touch);
        double separation = contact.manifold.axis.separation;
        // Movers that were put inside each other are left for the solver to part.
        if (!i && !senses && !(pair.b & SEGMENT_BIT) &&
            separation < -(1 + CORE) / 2 * contact.depth)
            return NEVER;
        search->floor = i ? search->floor : floor_of(&contact, search->is_loose);
        double depth = STRIDE_DEPTH * contact.extent +
                       (search->is_loose ? greater(lesser(separation, 0) - search->floor, 0) : 0),
               stride = safe_stride(search->sides, &contact, depth);
        if (senses)
            stride = separation < ARRIVED ? 0 : stride;
        else if (contact.is_solid)
            stride = lesser(stride, time_to_points(world, search, &contact.manifold));
        if (stride == 0)
            break;
        search->time += stride;
        if (!(search->time < search->end))
            return NEVER;
        search->sides[0] = placement_of(world, pair.a, search->time);
        search->sides[1] = placement_of(world, pair.b, search->time);
    }
    return search->time;
}

static bool are_loose(const World *world, Pair pair, double motion) {
    return !(pair.b & SEGMENT_BIT) && !pair_has_flag(world, pair, BODY_FIXED) &&
           motion <
               MAX_LOOSE_MOTION * (mover_extent(world, pair.a) + mover_extent(world, pair.b)) &&
           pair_is_speculative(world, pair, pair_material(world, pair));
}

double time_of_impact(World *world, Pair pair, double start, double end) {
    Placement sides[2] = {placement_of(world, pair.a, start), placement_of(world, pair.b, start)};
    bool senses = !(pair.b & SEGMENT_BIT) && movers_only_sense(world, pair);
    double motion = pair_motion(world, pair);
    bool is_loose = !senses && are_loose(world, pair, motion);
    double first = NEVER;
    pieces_near(world, pair, sides, motion * (end - start) + TOUCHING);
    list_each (pieces, &world->piece_pairs) {
        Search search = {*pieces,
                         pieces_touch(world, *pieces),
                         start,
                         lesser(end, first),
                         .is_loose = is_loose,
                         .sides = {sides[0], sides[1]}};
        first = lesser(first, search_pieces(world, &search, senses));
    }
    return first;
}
