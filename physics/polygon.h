// Simple polygons: tidying what people draw, and cutting it into convex pieces.
#pragma once

#include <stdint.h>

#include "base/vec.h"
#include "physics/limits.h"

// A set of a polygon's corners, a bit for each. In rising order they run anticlockwise.
typedef uint64_t CornerSet;

// Drops repeated and collinear points, and makes the rest run anticlockwise. Returns how many are
// left.
uint32_t polygon_tidy(Vec *points, uint32_t count);

// Whether two sides that are not neighbours cross or touch.
bool polygon_is_crossed(const Vec *points, uint32_t count);

// Negative if the points run clockwise.
double polygon_area(const Vec *points, uint32_t count);

// Cuts a tidy, simple polygon along diagonals into convex pieces. Returns how many.
uint32_t polygon_split(const Vec *points, uint32_t count, CornerSet pieces[MAX_PART_POINTS]);

// Copies a set's corners, and returns how many there are.
uint32_t polygon_select(const Vec *points, CornerSet corners, Vec *selected);
