// The sides of walls or of zones, indexed for searches.
#pragma once

#include "physics/grid.h"
#include "physics/shape.h"

// An arc is a part of a ring, and is indexed as the whole of it.
typedef enum { SIDE_LINE, SIDE_RING, SIDE_ARC, SIDE_EDGE } SideKind;

typedef struct {
    Vec a;         // a line's start, a ring's centre, or a point on an edge of the world
    Vec b;         // a line's end, an edge's outward normal, or the direction of an arc's middle
    double radius; // of a ring
    Rotation half; // from an arc's middle to its end
    SideKind kind;
    uint32_t owner; // the position of its wall or zone
    uint32_t first_piece, piece_count;
} Side;

// A long side is indexed as many short pieces, so that it is found only by what is near it.
typedef struct {
    LIST(Side) sides;
    IndexList piece_sides;
    Grid grid;
} Outlines;

void outlines_add(Outlines *outlines, const Shape *shape, bool closed, uint32_t owner);
void outlines_index(Outlines *outlines);
void outlines_free(Outlines *outlines);

// A search may find several pieces of a side. This picks one: the piece nearest to `point`.
bool outlines_piece_is_nearest(const Outlines *outlines, uint32_t piece, Vec point);

// Replaces `found` with the sides that may be within `reach` of `point`, each once, as `b`.
void outlines_near(const Outlines *outlines, const SearchKernels *search, Vec point, double reach,
                   PairList *found);

// The point of a side that is closest to a given one.
typedef struct {
    Vec normal; // towards the side
    double distance;
    double curvature;
    int end; // 0 or 1 if the nearest point is that end of a line, else -1
} ClosestPoint;

ClosestPoint side_closest_point(const Side *side, Vec point);

// Whether a point lies in a direction from the centre that a ring or an arc covers.
static inline bool side_spans(const Side *side, Vec point) {
    Vec out = vec_sub(point, side->a);
    return side->kind == SIDE_RING || vec_dot(out, side->b) >= side->half.cos * vec_length(out);
}

static inline Vec arc_end(const Side *side, int end) {
    Vec direction = end ? rotate(side->half, side->b) : unrotate(side->half, side->b);
    return vec_add_scaled(side->a, direction, side->radius);
}

// As time_to_circle, for a side.
double side_time_to_reach(const Side *side, Vec from, Vec move, double reach);

// Whether the way between two points meets a side. One that starts on a line may leave it.
bool side_is_crossed(const Side *side, Vec from, Vec to);

// The shares of the way at which a point may change sides. It errs towards listing them, and
// returns how many.
uint32_t side_crossings(const Side *side, Vec from, Vec to, double shares[2]);
