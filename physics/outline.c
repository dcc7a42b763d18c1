#include "physics/outline.h"

#define MIN_PIECE_LENGTH 2.0 // m

enum { PIECE_BUDGET = 100000 };

void outlines_add(Outlines *outlines, const Shape *shape, bool closed, uint32_t owner) {
    for (uint32_t i = 0; i < shape_side_count(shape, closed); i++) {
        Side side = {
            .kind = SIDE_RING, .a = shape->centre, .radius = shape->radius, .owner = owner};
        if (shape->kind == SHAPE_ARC) {
            side.kind = SIDE_ARC;
            side.half = rotation_of(shape_sweep(shape) / 2);
            side.b = vec_at_angle(shape->from + shape_sweep(shape) / 2);
        } else if (shape->kind != SHAPE_CIRCLE) {
            side = (Side){.kind = SIDE_LINE,
                          .a = shape_corner(shape, i),
                          .b = shape_corner(shape, i + 1),
                          .owner = owner};
        }
        list_push(&outlines->sides, side);
    }
}

// Places on a ring are measured along a diamond round its centre, since an angle would need
// trigonometry. By that measure, a share s of the way round covers an arc of at most s × 8 radii.
static double side_length(const Side *side) {
    if (side->kind == SIDE_EDGE)
        return 0;
    return side->kind == SIDE_LINE ? vec_distance(side->a, side->b) : 8 * side->radius;
}

static Vec side_point(const Side *side, double share) {
    if (side->kind == SIDE_LINE)
        return vec_lerp(side->a, side->b, share);
    double x = fabs(4 * share - 2) - 1, y = 1 - fabs(x);
    return vec_add_scaled(side->a, vec_unit((Vec){x, share < 0.5 ? y : -y}), side->radius);
}

static double side_share(const Side *side, Vec point) {
    if (side->kind == SIDE_LINE)
        return segment_share(side->a, side->b, point);
    Vec out = vec_sub(point, side->a);
    double x = vec_is_zero(out) ? 1 : out.x / (fabs(out.x) + fabs(out.y));
    return out.y >= 0 ? (1 - x) / 4 : (3 + x) / 4;
}

void outlines_index(Outlines *outlines) {
    double total = 0;
    list_each (side, &outlines->sides)
        total += side_length(side);
    double piece_length = greater(MIN_PIECE_LENGTH, total / PIECE_BUDGET);

    CircleList circles = {0};
    outlines->piece_sides.count = 0;
    list_each (side, &outlines->sides) {
        double length = side_length(side);
        side->first_piece = circles.count;
        side->piece_count = side->kind == SIDE_EDGE ? 0 : 1 + (uint32_t)(length / piece_length);
        for (uint32_t i = 0; i < side->piece_count; i++) {
            Vec middle = side_point(side, (i + 0.5) / side->piece_count);
            list_push(&circles,
                      circle_around(middle, length / (2 * side->piece_count), circles.count));
            list_push(&outlines->piece_sides, (uint32_t)(side - outlines->sides.items));
        }
    }
    grid_build(&outlines->grid, &circles);
    list_free(&circles);
}

void outlines_free(Outlines *outlines) {
    list_free(&outlines->sides);
    list_free(&outlines->piece_sides);
    grid_free(&outlines->grid);
}

bool outlines_piece_is_nearest(const Outlines *outlines, uint32_t piece, Vec point) {
    const Side *side = &outlines->sides.items[outlines->piece_sides.items[piece]];
    if (side->piece_count == 1)
        return true;
    double nearest = lesser(side_share(side, point) * side->piece_count, side->piece_count - 1);
    return piece == side->first_piece + (uint32_t)nearest;
}

void outlines_near(const Outlines *outlines, const SearchKernels *search, Vec point, double reach,
                   PairList *found) {
    found->count = 0;
    search->query(&outlines->grid, circle_around(point, reach, 0), found);
    uint32_t kept = 0;
    list_each (pair, found)
        if (outlines_piece_is_nearest(outlines, pair->b, point))
            found->items[kept++].b = outlines->piece_sides.items[pair->b];
    found->count = kept;
}

static ClosestPoint closest_of_point(Vec target, Vec point, int end) {
    Vec offset = vec_sub(target, point);
    double distance = vec_length(offset);
    if (distance < 1e-12)
        return (ClosestPoint){{0, -1}, 0, 0, end};
    return (ClosestPoint){vec_scale(offset, 1 / distance), distance, 1 / distance, end};
}

ClosestPoint side_closest_point(const Side *side, Vec point) {
    if (side->kind == SIDE_EDGE)
        return (ClosestPoint){side->b, vec_dot(vec_sub(side->a, point), side->b), 0, -1};
    if (side->kind == SIDE_ARC && !side_spans(side, point)) {
        int end = vec_cross(side->b, vec_sub(point, side->a)) > 0;
        return closest_of_point(arc_end(side, end), point, end);
    }
    if (side->kind != SIDE_LINE) {
        ClosestPoint centre = closest_of_point(side->a, point, -1);
        double outside = centre.distance - side->radius;
        if (outside > 0)
            return (ClosestPoint){centre.normal, outside, centre.curvature, -1};
        return (ClosestPoint){vec_scale(centre.normal, -1), -outside, -centre.curvature, -1};
    }
    double share = segment_share(side->a, side->b, point);
    if (share == 0 || share == 1)
        return closest_of_point(share == 0 ? side->a : side->b, point, (int)share);
    Vec left = vec_unit(vec_left(vec_sub(side->b, side->a)));
    double height = vec_dot(vec_sub(point, side->a), left);
    return (ClosestPoint){height >= 0 ? vec_scale(left, -1) : left, fabs(height), 0, -1};
}

// The share of a move at which a point reaches a flat. It is `excess` away, and the whole move
// takes it `approach` nearer.
static double time_to_flat(double excess, double approach) {
    return approach > 0 && excess <= approach ? greater(excess, 0) / approach : NEVER;
}

static double time_to_line(const Side *side, Vec from, Vec move, double reach) {
    Vec along = vec_sub(side->b, side->a), offset = vec_sub(from, side->a);
    double length2 = vec_length2(along);
    // Heights are in units of the line's length.
    double height = vec_cross(along, offset), rise = vec_cross(along, move),
           margin = reach * sqrt(length2);
    double excess = fabs(height) - margin, approach = height >= 0 ? -rise : rise;
    if (excess > greater(approach, 0))
        return NEVER;
    double time = time_to_flat(excess, approach);
    double share = vec_dot(vec_add_scaled(offset, move, time), along);
    if (time < NEVER && share >= 0 && share <= length2)
        return time;
    share = vec_dot(offset, along);
    if (excess < 0 && share > 0 && share < length2)
        return NEVER; // already on the face, and leaving it
    return lesser(time_to_circle(offset, move, reach),
                  time_to_circle(vec_sub(from, side->b), move, reach));
}

// From inside, where a path that starts inwards can still come out again.
static double time_to_leave_circle(Vec from, Vec move, double radius) {
    double outward = vec_dot(from, move), length2 = vec_length2(move);
    double room = greater(square(greater(radius, 0)) - vec_length2(from), 0);
    if (length2 == 0)
        return NEVER;
    double time = (sqrt(outward * outward + length2 * room) - outward) / length2;
    return time <= 1 ? greater(time, 0) : NEVER;
}

// The first share of a move at which a point is within an arc's directions, and either enters the
// circle `reach` outside it or leaves the one `reach` inside.
static double time_to_arc_face(const Side *side, Vec from, Vec move, double reach) {
    Vec offset = vec_sub(from, side->a);
    double length2 = vec_length2(move);
    for (int sign = -1; sign <= 1 && length2 > 0; sign += 2) {
        double nearest = -vec_dot(offset, move) / length2,
               radius = greater(side->radius - sign * reach, 0),
               half2 = square(nearest) + (square(radius) - vec_length2(offset)) / length2,
               share = nearest + sign * sqrt(greater(half2, 0));
        if (half2 > 0 && share > 0 && share <= 1 &&
            side_spans(side, vec_add_scaled(from, move, share)))
            return share;
    }
    return NEVER;
}

double side_time_to_reach(const Side *side, Vec from, Vec move, double reach) {
    if (side->kind == SIDE_ARC)
        return lesser(time_to_arc_face(side, from, move, reach),
                      lesser(time_to_circle(vec_sub(from, arc_end(side, 0)), move, reach),
                             time_to_circle(vec_sub(from, arc_end(side, 1)), move, reach)));
    if (side->kind == SIDE_LINE)
        return time_to_line(side, from, move, reach);
    Vec offset = vec_sub(from, side->a);
    if (side->kind == SIDE_EDGE)
        return time_to_flat(-vec_dot(offset, side->b) - reach, vec_dot(move, side->b));
    if (vec_length(offset) > side->radius)
        return time_to_circle(offset, move, side->radius + reach);
    return time_to_leave_circle(offset, move, side->radius - reach);
}

bool side_is_crossed(const Side *side, Vec from, Vec to) {
    // Ends are compared by the same test that says which side a point is on, so no rounding can
    // let a point change sides unseen.
    Vec move = vec_sub(to, from);
    if (side->kind == SIDE_ARC)
        return time_to_arc_face(side, from, move, 0) < NEVER;
    if (side->kind == SIDE_RING) {
        double limit = square(side->radius);
        bool starts_inside = vec_length2(vec_sub(from, side->a)) <= limit;
        if (starts_inside != (vec_length2(vec_sub(to, side->a)) <= limit))
            return true;
        return !starts_inside && time_to_circle(vec_sub(from, side->a), move, side->radius) < NEVER;
    }
    Vec along = vec_sub(side->b, side->a);
    double before = vec_cross(along, vec_sub(from, side->a)),
           after = vec_cross(along, vec_sub(to, side->a));
    if (before == 0 || (after != 0 && (before > 0) == (after > 0)))
        return false;
    double share =
        vec_dot(vec_sub(vec_add_scaled(from, move, before / (before - after)), side->a), along) /
        vec_length2(along);
    return share >= -1e-9 && share <= 1 + 1e-9;
}

uint32_t side_crossings(const Side *side, Vec from, Vec to, double shares[2]) {
    Vec offset = vec_sub(from, side->a), move = vec_sub(to, from);
    if (side->kind == SIDE_RING) {
        if (!side_is_crossed(side, from, to))
            return 0;
        double length2 = vec_length2(move), nearest = -vec_dot(offset, move) / length2;
        double half = sqrt(
            greater(square(nearest) + (square(side->radius) - vec_length2(offset)) / length2, 0));
        shares[0] = clamp(nearest - half, 0, 1);
        shares[1] = clamp(nearest + half, 0, 1);
        return 2;
    }
    Vec along = vec_sub(side->b, side->a);
    double before = vec_cross(along, offset), after = before + vec_cross(along, move);
    if (before * after > 0 &&
        lesser(square(before), square(after)) > square(1e-6) * vec_length2(along))
        return 0;
    shares[0] = before == after ? 0 : clamp(before / (before - after), 0, 1);
    return 1;
}
