// Carries the manifolds' impulses from tick to tick, through their touches.
#include "physics/kernels/columns.h"

#define GEOMETRY(lane) (&touches[lane]->normal.x)
#define IMPULSES(lane) (touches[lane]->impulses)
#define FORCE(lane) (&touches[lane]->force.x)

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
    for (uint32_t i = 0; i < count; i++)
        BATCH_TO_COLUMNS(&batches[i], ManifoldRow);
    EACH_LANE (batch, batches, count) {
        Column *touch = batch->columns + offsetof(ManifoldRow, touch) / sizeof(float);
        QuadLanes geometry = {GET(touch[0]), GET(touch[1]), GET(touch[2]), GET(touch[3])},
                  impulses = {GET(touch[4]), GET(touch[5]), GET(touch[6]), lanes_of(0)};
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

// The lanes in which one of a touch's flags is set, given the four bytes that hold them.
INLINE Mask has_flag(Lanes flags, size_t member) {
    uint8_t bytes[4] = {0};
    bytes[member - offsetof(Touch, seen)] = 1;
    int32_t bit;
    memcpy(&bit, bytes, sizeof bit);
    return ((Mask)flags & bit) != 0;
}

// The spare lanes write to a touch of their own.
uint32_t KERNEL(remember)(Touch *all, const ManifoldBatch *batch, float scale, float per_impulse,
                          bool *acted_on) {
    Touch spare = {0};
    uint32_t unreported = 0;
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
        impulses.first = lanes_significant(GET(batch->impulse[0]) * scale);
        impulses.second = lanes_significant(GET(batch->impulse[1]) * scale);
        impulses.third = lanes_significant(GET(batch->impulse[2]) * scale);
        QUADS_SCATTER(GEOMETRY, geometry);
        QUADS_SCATTER(IMPULSES, impulses);
        QUADS_SCATTER(FORCE, forces);

        Mask acted = (load > 0) | (GET(batch->pushed) > 0),
             is_new = ~has_flag(impulses.fourth, offsetof(Touch, reported)) |
                      has_flag(impulses.fourth, offsetof(Touch, bounced));
        bodies_mark(acted_on, batch->a + lane, acted);
        bodies_mark(acted_on, batch->b + lane, acted);
        unreported |= mask_bits(is_new & (load > 0)) << lane;
    }
    return unreported;
}
