#include "physics/hull.h"

#include "base/memory.h"

// Half the size of a box about a piece's centre that holds its core.
static Vec half_size_along(const Convex *piece, Vec axis) {
    Vec half = {0, 0};
    for (uint32_t i = 0; i < piece->count; i++) {
        Vec arm = vec_sub(piece->points[i], piece->centre);
        half = (Vec){greater(half.x, fabs(vec_dot(axis, arm))),
                     greater(half.y, fabs(vec_cross(axis, arm)))};
    }
    return half;
}

// Of the boxes that lie along a face, the smallest.
static void fit_box(Hull *hull, const Convex *piece) {
    double least = INFINITY;
    for (uint32_t i = 0; i < piece->count; i++) {
        Vec axis = piece->count > 1 ? piece->normals[i] : (Vec){1, 0},
            half = half_size_along(piece, axis);
        if (half.x * half.y < least) {
            least = half.x * half.y;
            hull->axis = vec_narrow(axis);
            hull->half_size = vec_narrow(half);
        }
    }
}

static Hull hull_of(const Convex *piece, uint32_t count) {
    Hull hull = {(float)piece->radius,
                 (float)piece->extent,
                 (float)piece->extent,
                 (float)piece->bound,
                 .centre = vec_narrow(piece->centre),
                 .count = count};
    fit_box(&hull, piece);
    while (1U << hull.rank < piece->count)
        hull.rank++;
    for (uint32_t i = 0; i < MAX_HULL_CORNERS; i++)
        hull.corners[i] =
            (HullCorner){vec_narrow(piece->points[i < piece->count ? i : 0]),
                         vec_narrow(piece->normals[i < piece->count ? i : piece->count - 1])};
    return hull;
}

Hull *hulls_create(const Convex *pieces, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (pieces[i].count > MAX_HULL_CORNERS)
            return NULL;
    Hull *hulls = memory_zeroed(count, sizeof(Hull));
    for (uint32_t i = 0; i < count; i++)
        hulls[i] = hull_of(&pieces[i], count);
    return hulls;
}

void hull_of_wall(Hull *hull, Vec from, Vec direction, double length, double thickness) {
    Vec to = vec_add_scaled(from, direction, length), left = vec_left(direction);
    hull->radius = hull->depth = 0;
    hull->extent = hull->bound = ABSENT;
    hull->centre = vec_narrow(from);
    hull->rank = WALL_RANK;
    hull->corners[0] = (HullCorner){vec_narrow(from), vec_narrow(vec_scale(left, -1))};
    hull->corners[1] = (HullCorner){vec_narrow(to), vec_narrow(direction)};
    hull->corners[2] =
        (HullCorner){vec_narrow(vec_add_scaled(to, left, thickness)), vec_narrow(left)};
    hull->corners[3] = (HullCorner){vec_narrow(vec_add_scaled(from, left, thickness)),
                                    vec_narrow(vec_scale(direction, -1))};
}
