#include "physics/shape.h"

#include "base/memory.h"

Shape shape_copy(const Shape *shape) {
    Shape copy = *shape;
    if (shape->points)
        copy.points = memory_copy(shape->points, shape->point_count * sizeof(Vec));
    return copy;
}

void shape_free(Shape *shape) {
    free(shape->points);
    *shape = (Shape){0};
}

Box shape_bounds(const Shape *shape) {
    if (shape->kind == SHAPE_CIRCLE || shape->kind == SHAPE_ARC)
        return box_around(shape->centre, shape->radius);
    if (shape->kind != SHAPE_POINTS)
        return shape->box;
    Box bounds = {shape->points[0], shape->points[0]};
    for (uint32_t i = 1; i < shape->point_count; i++) {
        Vec point = shape->points[i];
        bounds.low = (Vec){lesser(bounds.low.x, point.x), lesser(bounds.low.y, point.y)};
        bounds.high = (Vec){greater(bounds.high.x, point.x), greater(bounds.high.y, point.y)};
    }
    return bounds;
}

static bool polygon_contains(const Shape *shape, Vec point) {
    bool inside = false;
    Vec from = shape->points[shape->point_count - 1];
    for (uint32_t i = 0; i < shape->point_count; i++) {
        Vec to = shape->points[i];
        if ((from.y > point.y) != (to.y > point.y))
            inside ^= (vec_cross(vec_sub(to, from), vec_sub(point, from)) > 0) == (to.y > from.y);
        from = to;
    }
    return inside;
}

bool shape_contains(const Shape *shape, Vec point) {
    switch (shape->kind) {
    case SHAPE_BOX: return box_contains(shape->box, point);
    case SHAPE_CIRCLE: return vec_length2(vec_sub(point, shape->centre)) <= square(shape->radius);
    case SHAPE_POINTS: return polygon_contains(shape, point);
    default: return false;
    }
}

uint32_t shape_side_count(const Shape *shape, bool closed) {
    switch (shape->kind) {
    case SHAPE_BOX: return 4;
    case SHAPE_CIRCLE:
    case SHAPE_ARC: return 1;
    case SHAPE_POINTS: return shape->point_count - !closed;
    default: return 0;
    }
}

Vec shape_corner(const Shape *shape, uint32_t index) {
    if (shape->kind == SHAPE_POINTS)
        return shape->points[index % shape->point_count];
    bool right = (index + 1) & 2, top = index & 2;
    return (Vec){right ? shape->box.high.x : shape->box.low.x,
                 top ? shape->box.high.y : shape->box.low.y};
}

static double distance_to_outline(const Shape *shape, Vec point) {
    double least = INFINITY;
    for (uint32_t i = 0; i < shape->point_count; i++) {
        Vec from = shape_corner(shape, i), side = vec_sub(shape_corner(shape, i + 1), from);
        double share =
            clamp(vec_dot(vec_sub(point, from), side) / greater(vec_length2(side), 1e-12), 0, 1);
        least = lesser(least, vec_distance(point, vec_add_scaled(from, side, share)));
    }
    return least;
}

// Of a grid of points, the one furthest from the outline; of several such, the most central.
Vec shape_inner_point(const Shape *shape) {
    enum { STEPS = 24 };

    Box bounds = shape_bounds(shape);
    Vec centre = box_centre(bounds), best = shape->kind == SHAPE_POINTS ? shape->points[0] : centre;
    double most = -INFINITY;
    for (int i = 0; shape->kind == SHAPE_POINTS && i < STEPS * STEPS; i++) {
        int column = i % STEPS, row = i / STEPS;
        Vec point = {bounds.low.x + (bounds.high.x - bounds.low.x) * column / STEPS,
                     bounds.low.y + (bounds.high.y - bounds.low.y) * row / STEPS};
        if (!shape_contains(shape, point))
            continue;
        double merit = distance_to_outline(shape, point) - 1e-3 * vec_distance(point, centre);
        best = merit > most ? point : best;
        most = greater(most, merit);
    }
    return best;
}
