// The two sides of a pair as convex pieces, at any time within the tick.
#pragma once

#include "physics/contact_geometry.h"

// Bounds the work on two movers of many pieces.
enum { MAX_PIECE_PAIRS = 1024 };

// Whether a pair's contacts are manifolds, and not those of plain discs.
static inline bool pair_needs_manifolds(const World *world, Pair pair) {
    return pair_has_flag(world, pair, BODY_RIGID) ||
           (pair.b & SEGMENT_BIT && !segment_of(world, pair.b)->is_plain);
}

// A side of a pair. For a segment it stands still at the origin.
typedef struct {
    Pose pose;
    Twist leg;  // how it moves, for each whole tick
    double arm; // its turning moves its cores by at most this for each radian
} Placement;

Placement placement_of(const World *world, uint32_t side, double time);

// The most that any point of one side moves against the other in a whole tick, on their present
// legs.
double pair_motion(const World *world, Pair pair);

uint32_t mover_piece_count(const World *world, uint32_t mover);
Convex mover_piece(const World *world, uint32_t mover, uint32_t piece, const Pose *pose,
                   ConvexStore *store);

// Replaces `world->piece_pairs` with the pieces that may be within `reach` of each other.
void pieces_near(World *world, Pair pair, const Placement sides[2], double reach);

typedef struct {
    Manifold manifold;
    double extent;  // of the thinner piece, not counting a wall
    double depth;   // the overlap at which one would be half way through the other
    bool is_curved; // the other side is a ring, so the axis does not hold as they move
    bool is_solid;  // false if one is passing through the other's one-way side
} PieceContact;

// `touch` is what is remembered of them, or NULL.
PieceContact pieces_collide(const World *world, PiecePair pieces, const Placement sides[2],
                            const Touch *touch);

// How fast two sides close at a point of their manifold.
static inline double manifold_closing(const Manifold *manifold, uint32_t point,
                                      const Placement sides[2], Twist a, Twist b) {
    Vec at = manifold->points[point].core;
    return vec_dot(vec_sub(twist_at(a, vec_sub(at, sides[0].pose.at)),
                           twist_at(b, vec_sub(at, sides[1].pose.at))),
                   manifold->axis.normal);
}

static inline TouchKey pieces_key(const World *world, PiecePair pieces) {
    return touch_key(world, pieces.pair, pieces.piece_a, pieces.piece_b);
}

static inline Touch *pieces_touch(const World *world, PiecePair pieces) {
    TouchKey key = pieces_key(world, pieces);
    return touches_find(&world->touches, &key);
}

// As contact_rest_speed.
static inline double pieces_rest_speed(const World *world, Pair pair, Vec normal,
                                       const Touch *touch) {
    return rest_speed(world, pair, normal, touch ? touch->impulses[0] + touch->impulses[1] : 0);
}
