// Convex pieces in single precision, for the narrow phase that takes eight pairs at once. It does
// what convex_collide does, for the pieces that have few corners.
#pragma once

#include "physics/batch.h"
#include "physics/bounds.h"

// A hull has 1, 2, 4 or 8 corners: 2 to the power of its rank.
enum { HULL_RANKS = 4, MAX_HULL_CORNERS = 8, WALL_RANK = 2 };

typedef struct {
    FloatVec at, normal; // of the face to the next corner
} HullCorner;

// The kernels read each line of this and of Stance as four floats.
typedef struct Hull {
    float radius, extent, depth, bound; // as in Convex; a wall has no depth, and a vast extent
    FloatVec centre;
    uint32_t rank, count;                 // the second is that of all its shape's hulls
    FloatVec axis, half_size;             // as in Bounds
    HullCorner corners[MAX_HULL_CORNERS]; // spare ones repeat the first, with the last normal
} Hull;

// One for each piece, or NULL if any has too many corners. The caller frees them.
Hull *hulls_create(const Convex *pieces, const Bounds *bounds, uint32_t count);

// A straight wall, whose ends count as faces. With a `thickness` it is solid so far to its left.
void hull_of_wall(Hull *hull, Vec from, Vec direction, double length, double thickness);

// How a mover stands and moves at the start of the tick.
typedef struct {
    _Alignas(16) float cos;
    float sin, scale, extent;
    FloatVec velocity;
    float omega, friction;
    FloatVec travel; // as in Body
    float turn, arm; // its angle in the tick, and the most that each radian moves its cores
    float bounce;
    uint32_t flags : 31;    // its Body's
    uint32_t is_single : 1; // it has one hull
    const Hull *hulls;      // NULL if it has none, or is one-way, or is a sensor
} Stance;

// To collide them, all the hulls of one side must have the same rank.
typedef struct {
    const Stance *stances[2][BATCH_WIDTH];
    const Hull *hulls[2][BATCH_WIDTH];
    Column offset_x, offset_y; // from a's centre to b's
} HullPairs;

// The separation of a point that a manifold does not have.
#define ABSENT 1e6F

// Manifolds, as in convex.h.
typedef struct {
    Column normal_x, normal_y, gap;
    Column core_x[2], core_y[2], separation[2]; // the points are measured from a's centre
    Column radius, curvature;
    Column extent, depth;            // as in PieceContact
    uint32_t a_is_reference, grazes; // a bit for each lane. A graze counts if it bears a load
} ManifoldLanes;

// What those mean for the tick.
typedef struct {
    // They have no touches yet. Each has a rebound if it is speculative, and does not come to rest.
    ManifoldConstraint constraints[BATCH_WIDTH];

    Column closing[2]; // the speed at the start
    Column bounce;
    Column clearance; // as in WatchedPair, if the solver takes the points that `is_near` asks for
    Column passing;   // the same, if they only graze
    uint32_t is_near, is_speculative, rebounds;
    uint32_t is_fixed, is_placed; // either side
} Assessment;

// Corners that overlap by less than this share of the thinner piece pass each other. It must be
// more than a resting body sinks.
#define GRAZE 0.02
#define LEAST_GRAZE 1e-3 // m

// As a share of the thinner piece. It allows for what the solver adds to a speed.
#define SPECULATIVE_MARGIN 0.1F
