#include "physics/hull.h"

#include "base/memory.h"

static Hull hull_of(const Convex *piece, const Bounds *bounds, uint32_t count) {
    Hull hull = {(float)piece->radius,
                 (float)piece->extent,
                 (float)piece->extent,
                 (float)piece->bound,
                 .centre = vec_narrow(piece->centre),
                 .count = count,
                 .axis = vec_narrow(bounds->axis),
                 .half_size = vec_narrow(bounds->half_size)};
    while (1U << hull.rank < piece->count)
        hull.rank++;
    for (uint32_t i = 0; i < MAX_HULL_CORNERS; i++)
        hull.corners[i] =
            (HullCorner){vec_narrow(piece->points[i < piece->count ? i : 0]),
                         vec_narrow(piece->normals[i < piece->count ? i : piece->count - 1])};
    return hull;
}

Hull *hulls_create(const Convex *pieces, const Bounds *bounds, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (pieces[i].count > MAX_HULL_CORNERS)
            return NULL;
    Hull *hulls = memory_zeroed(count, sizeof(Hull));
    for (uint32_t i = 0; i < count; i++)
        hulls[i] = hull_of(&pieces[i], &bounds[i], count);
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
