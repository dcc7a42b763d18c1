// The shapes of walls, zones and queries.
#pragma once

#include <stdint.h>

#include "base/rotation.h"

typedef enum { SHAPE_NONE, SHAPE_BOX, SHAPE_CIRCLE, SHAPE_POINTS, SHAPE_ARC } ShapeKind;

typedef struct {
    ShapeKind kind;
    uint32_t point_count;
    Vec *points; // owned
    Box box;
    Vec centre;
    double radius;
    double from, to; // an arc runs anticlockwise between these angles
} Shape;

// The angle that an arc covers.
static inline double shape_sweep(const Shape *shape) {
    double sweep = shape->to - shape->from;
    return sweep >= 0 ? lesser(sweep, 2 * PI) : sweep - 2 * PI * floor(sweep / (2 * PI));
}

Shape shape_copy(const Shape *shape);
void shape_free(Shape *shape);

Box shape_bounds(const Shape *shape);

// Points enclose an area by the even-odd rule.
bool shape_contains(const Shape *shape, Vec point);

// A point well inside, even where the outline is concave: a place for a label.
Vec shape_inner_point(const Shape *shape);

// How many sides the outline has; a circle counts as one. `closed` joins the last point to the
// first.
uint32_t shape_side_count(const Shape *shape, bool closed);

// A corner of a box or of points. Side i runs from corner i to corner i + 1, which wraps.
Vec shape_corner(const Shape *shape, uint32_t index);
