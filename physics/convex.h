// Convex pieces, and how two of them touch.
//
// A piece is all that lies within `radius` of its core. The core is a point for a circle, a segment
// for a capsule or a wall, and otherwise a polygon.
#pragma once

#include "base/rotation.h"
#include "physics/limits.h"

typedef struct {
    uint32_t count;
    Vec *points;  // of the core, anticlockwise
    Vec *normals; // of the face from each point to the next
    double radius;
    Vec centre;    // a point inside
    double bound;  // the radius about `centre` that holds it
    double extent; // half its thickness, which sets the tolerances of its contacts
} Convex;

// Room for the points and normals of any piece.
typedef struct {
    Vec points[MAX_PART_POINTS], normals[MAX_PART_POINTS];
} ConvexStore;

// Works out the rest of a piece from its points and its radius.
Convex convex_of(Vec *points, Vec *normals, uint32_t count, double radius);

Convex convex_circle(Vec centre, double radius, ConvexStore *store);
Convex convex_segment(Vec from, Vec to, ConvexStore *store);

// A piece of a body, scaled and then put in the world.
Convex convex_place(const Convex *piece, double scale, const Pose *pose, ConvexStore *store);

// How far a piece reaches in a direction, from the origin.
double convex_support(const Convex *piece, Vec direction);

// The share of `move` after which a disc from outside touches the piece, or infinity.
double convex_cast(const Convex *piece, Vec from, Vec move, double radius, Vec *normal);

// A direction from the first piece to the second, and the gap between them along it.
typedef struct {
    Vec normal;
    double separation;
} Axis;

// The axis of the greatest gap, or of the least overlap. The gap is their distance, except between
// two sharp corners, where it may be less.
Axis convex_separate(const Convex *a, const Convex *b);

typedef struct {
    Vec core; // on the incident piece's core
    double separation;
} ManifoldPoint;

// Where two pieces touch, or would. One of them, the reference, gives the normal, which turns with
// it. The other, the incident one, gives the points.
typedef struct {
    Axis axis;
    Axis grazing; // if they only graze: the axis along which they pass. Else its normal is zero
    uint32_t count;
    ManifoldPoint points[2];
    bool a_is_reference;
    double radius;    // of the incident piece
    double curvature; // 1/m: how the normal turns as the points slide; 0 on a face
} Manifold;

// `motion` is the way that b moves against a. Pieces that would pass each other with an overlap of
// less than `graze` get no points. That is what lets a crate slide over the seams of a floor.
Manifold convex_collide(const Convex *a, const Convex *b, Vec motion, double graze);

// Where a manifold's point lies on the surface.
static inline Vec manifold_point(const Manifold *manifold, uint32_t index) {
    return vec_add_scaled(manifold->points[index].core, manifold->axis.normal,
                          manifold->a_is_reference ? -manifold->radius : manifold->radius);
}
