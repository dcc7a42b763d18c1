// A box and a circle about one centre, each of which holds a piece or a whole shape. They tell
// quickly that two are far apart.
#pragma once

#include "physics/convex.h"

typedef struct {
    Vec centre, axis, half_size; // of a box that holds the core
    double radius, bound;        // as in Convex
} Bounds;

// Of the boxes that lie along a face, the smallest.
Bounds bounds_of_piece(const Convex *piece);

// Its box lies along the axes.
Bounds bounds_of_all(const Convex *pieces, uint32_t count);

static inline Bounds bounds_of_circle(Vec centre, double radius) {
    return (Bounds){centre, {1, 0}, {0, 0}, radius, radius};
}

// Scaled, and then put in the world.
Bounds bounds_place(const Bounds *bounds, double scale, const Pose *pose);

// False only if what they hold is at least `reach` apart.
bool bounds_are_near(const Bounds *a, const Bounds *b, double reach);
