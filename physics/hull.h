// Convex pieces in single precision, for the narrow phase that takes eight pairs at once. It does
// what convex_collide does, for the pieces that have few corners.
#pragma once

#include "physics/batch.h"
#include "physics/convex.h"

// A hull has 1, 2, 4 or 8 corners: 2 to the power of its rank.
enum { HULL_RANKS = 4, MAX_HULL_CORNERS = 8 };

typedef struct {
    FloatVec at, normal; // of the face to the next corner
} HullCorner;

// The kernel reads each line of this and of Stance as four floats.
typedef struct Hull {
    float radius, extent, depth, bound; // as in Convex; a wall has no depth, and a vast extent
    FloatVec centre;
    uint32_t rank, unused;
    HullCorner corners[MAX_HULL_CORNERS]; // spare ones repeat the first, with the last normal
} Hull;

Hull hull_of(const Convex *piece);

// A straight wall, whose ends count as faces. With a `thickness` it is solid so far to its left.
void hull_of_wall(Hull *hull, Vec from, Vec direction, double length, double thickness);

// How a mover stands and moves at the start of the tick.
typedef struct {
    float cos, sin, scale, extent;
    FloatVec velocity;
    float omega, arm;    // turning moves its cores by at most `arm` for each radian
    FloatVec travel;     // as in Body
    float turn, turning; // in the tick: its angle, and the most that this moves its cores
    const Hull *hulls;
    uint32_t hull_count;
    bool is_plain; // it has hulls, and is solid from all sides
} Stance;

// All the hulls of one side have the same rank.
typedef struct {
    const Stance *stances[2][BATCH_WIDTH];
    const Hull *hulls[2][BATCH_WIDTH];
    Column offset_x, offset_y; // from a's centre to b's
} HullPairs;

// The separation of a point that a manifold does not have.
#define ABSENT 1e6F

// Manifolds, as in convex.h, with their points measured from a's centre.
typedef struct {
    Column normal_x, normal_y, gap;
    Column core_x[2], core_y[2], separation[2];
    Column closing[2]; // the speed at the start of the tick
    Column radius, curvature;
    Column extent, depth; // as in PieceContact

    // A bit for each lane
    uint32_t a_is_reference;
    uint32_t grazes;  // its points count only if they bear a load already
    uint32_t is_near; // a point will come within the speculative margin in this tick
} ManifoldLanes;

// Corners that overlap by less than this share of the thinner piece pass each other. It must be
// more than a resting body sinks.
#define GRAZE 0.02
#define LEAST_GRAZE 1e-3 // m

// As a share of the thinner piece. It allows for what the solver adds to a speed.
#define SPECULATIVE_MARGIN 0.1F

typedef void CollideHulls(const HullPairs *pairs, float tick, ManifoldLanes *manifolds);
