// Carries the manifolds' impulses from tick to tick, through their touches.
#include "physics/kernels/columns.h"

#define GEOMETRY(lane) (&touches[lane]->normal.x)
#define IMPULSES(lane) (touches[lane]->impulses)
#define FORCE(lane) (&touches[lane]->force.x)

// Touches lie in the order in which they began, and batches in that of their colours.
static void prefetch_touches(const Touch *touches, const ManifoldBatch *batches, uint32_t count) {
    for (const ManifoldBatch *batch = batches; batch < batches + count; batch++)
        for (uint32_t lane = 0; lane < BATCH_WIDTH; lane++)
            __builtin_prefetch(touches[batch->touch[lane]].impulses);
}

// A point on the surface, from the centre of the touch's own mover.
INLINE VecLanes arm_of(const ManifoldBatch *batch, uint32_t lane, int point) {
    Mask is_first = GET(batch->side) > 0;
    VecLanes core = {GET(batch->core_x[point]) + lanes_keep(is_first, GET(batch->offset_x)),
                     GET(batch->core_y[point]) + lanes_keep(is_first, GET(batch->offset_y))};
    return difference(core, scaled(GET_VEC(batch->normal), GET(batch->radius)));
}

// Each old impulse goes to the nearer of the new points. It would throw the bodies if it suited
// another face.
void KERNEL(recall)(const SolverView *view, ManifoldBatch *batches, uint32_t count) {
    const Touch *all = view->touches;
    prefetch_touches(all, batches, count);
    EACH_LANE (batch, batches, count) {

        const Touch *touches[LANES];
        for (uint32_t i = 0; i < LANES; i++)
            touches[i] = &all[batch->touch[lane + i]];
        QuadLanes geometry = QUADS_GATHER(GEOMETRY), impulses = QUADS_GATHER(IMPULSES);
        VecLanes normal = scaled(GET_VEC(batch->normal), GET(batch->side));
        Lanes kept = lanes_keep(dot(normal, (VecLanes){geometry.first, geometry.second}) >=
                                    SAME_FACE_COSINE,
                                lanes_of(view->recall_scale)),
              first = cross(normal, arm_of(batch, lane, 0)),
              second = cross(normal, arm_of(batch, lane, 1));
        Mask has_second = GET(batch->separation[1]) < ABSENT,
             first_moves = has_second &
                           (lanes_abs(geometry.third - second) < lanes_abs(geometry.third - first)),
             second_stays = has_second & (lanes_abs(geometry.fourth - second) <
                                          lanes_abs(geometry.fourth - first));
        PUT(batch->impulse[0], (lanes_keep(~first_moves, impulses.first) +
                                lanes_keep(~second_stays, impulses.second)) *
                                   kept);
        PUT(batch->impulse[1],
            (lanes_keep(first_moves, impulses.first) + lanes_keep(second_stays, impulses.second)) *
                kept);
        PUT(batch->impulse[2], impulses.third * kept);
    }
}

INLINE Lanes significant_lanes(Lanes value) {
    return lanes_keep(lanes_abs(value) > NEGLIGIBLE, value);
}

// The spare lanes write to a touch of their own.
void KERNEL(remember)(Touch *all, const ManifoldBatch *batch, float scale, float per_impulse) {
    Touch spare = {0};
    for (uint32_t lane = 0; lane < BATCH_WIDTH; lane += LANES) {
        Touch *touches[LANES];
        for (uint32_t i = 0; i < LANES; i++)
            touches[i] =
                batch->a[lane + i] | batch->b[lane + i] ? &all[batch->touch[lane + i]] : &spare;
        QuadLanes impulses = QUADS_GATHER(IMPULSES), old = QUADS_GATHER(FORCE);
        VecLanes normal = scaled(GET_VEC(batch->normal), GET(batch->side)),
                 arms[2] = {arm_of(batch, lane, 0), arm_of(batch, lane, 1)};
        Lanes load = lanes_max(GET(batch->total[0]) + GET(batch->total[1]), lanes_of(0)),
              before = lanes_max(dot((VecLanes){old.first, old.second}, normal) / per_impulse,
                                 lanes_of(0)),
              weight = 1.0F / lanes_max(load + before, TINY);
        VecLanes force = scaled(
                     sum(scaled(normal, load), scaled(left_of(normal), GET(batch->total[2]))),
                     lanes_keep(load > 0, lanes_of(per_impulse))),
                 centre = sum(scaled((VecLanes){old.third, old.fourth}, before * weight),
                              sum(scaled(arms[0], GET(batch->total[0]) * weight),
                                  scaled(arms[1], GET(batch->total[1]) * weight)));
        QuadLanes geometry = {normal.x, normal.y, cross(normal, arms[0]), cross(normal, arms[1])},
                  forces = {old.first + force.x, old.second + force.y, centre.x, centre.y};
        impulses.first = significant_lanes(GET(batch->impulse[0]) * scale);
        impulses.second = significant_lanes(GET(batch->impulse[1]) * scale);
        impulses.third = significant_lanes(GET(batch->impulse[2]) * scale);
        QUADS_SCATTER(GEOMETRY, geometry);
        QUADS_SCATTER(IMPULSES, impulses);
        QUADS_SCATTER(FORCE, forces);
    }
}
