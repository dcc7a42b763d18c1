#include "physics/bounds.h"

// A vector along an axis and across it, without its signs.
static Vec folded(Vec axis, Vec v) {
    return (Vec){fabs(vec_dot(axis, v)), fabs(vec_cross(axis, v))};
}

static Vec half_size_along(const Convex *piece, Vec axis) {
    Vec half = {0, 0};
    for (uint32_t i = 0; i < piece->count; i++) {
        Vec arm = folded(axis, vec_sub(piece->points[i], piece->centre));
        half = (Vec){greater(half.x, arm.x), greater(half.y, arm.y)};
    }
    return half;
}

Bounds bounds_of_piece(const Convex *piece) {
    Bounds bounds = {piece->centre, .radius = piece->radius, .bound = piece->bound};
    double least = INFINITY;
    for (uint32_t i = 0; i < piece->count; i++) {
        Vec axis = piece->count > 1 ? piece->normals[i] : (Vec){1, 0},
            half = half_size_along(piece, axis);
        if (half.x * half.y < least) {
            least = half.x * half.y;
            bounds.axis = axis;
            bounds.half_size = half;
        }
    }
    return bounds;
}

static double support_of_all(const Convex *pieces, uint32_t count, Vec direction) {
    double most = -INFINITY;
    for (uint32_t i = 0; i < count; i++)
        most = greater(most, convex_support(&pieces[i], direction));
    return most;
}

Bounds bounds_of_all(const Convex *pieces, uint32_t count) {
    Vec low = {-support_of_all(pieces, count, (Vec){-1, 0}),
               -support_of_all(pieces, count, (Vec){0, -1})},
        high = {support_of_all(pieces, count, (Vec){1, 0}),
                support_of_all(pieces, count, (Vec){0, 1})},
        half = vec_scale(vec_sub(high, low), 0.5);
    return (Bounds){vec_add(low, half), {1, 0}, half, .bound = vec_length(half)};
}

Bounds bounds_place(const Bounds *bounds, double scale, const Pose *pose) {
    return (Bounds){pose_to_world(pose, vec_scale(bounds->centre, scale)),
                    rotate(pose->rotation, bounds->axis), vec_scale(bounds->half_size, scale),
                    bounds->radius * scale, bounds->bound * scale};
}

// The greater of the gaps at a box's own faces. `skew` is the other's axis, folded.
static double gap_at_faces(const Bounds *own, const Bounds *other, Vec offset, Vec skew) {
    Vec gap = vec_sub(folded(own->axis, offset), own->half_size);
    return greater(gap.x - vec_dot(other->half_size, skew),
                   gap.y - vec_dot(other->half_size, (Vec){skew.y, skew.x})) -
           (own->radius + other->radius);
}

bool bounds_are_near(const Bounds *a, const Bounds *b, double reach) {
    Vec offset = vec_sub(b->centre, a->centre), skew = folded(a->axis, b->axis);
    return vec_length2(offset) < square(a->bound + b->bound + reach) &&
           gap_at_faces(a, b, offset, skew) < reach && gap_at_faces(b, a, offset, skew) < reach;
}
