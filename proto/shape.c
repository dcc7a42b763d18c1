#include "proto/shape.h"

#include "proto/memory.h"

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
    if (shape->kind == SHAPE_CIRCLE)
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
    case SHAPE_CIRCLE: return 1;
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
