// Picks out the pairs of pieces that may meet, from the boxes and the circles that hold them.
#include "physics/kernels/stances.h"

// A piece's box, turned as it stands. The centre is measured from its mover's.
typedef struct {
    VecLanes centre, axis, half_size;
    Lanes radius, bound;
} BoxLanes;

#define SIZES(lane) (&hulls[lane]->radius)
#define CENTRE(lane) (&hulls[lane]->centre.x)
#define BOX(lane) (&hulls[lane]->axis.x)

INLINE BoxLanes boxes_gather(const Hull *const *hulls, const StanceLanes *stance) {
    QuadLanes sizes = QUADS_GATHER(SIZES), centre = QUADS_GATHER(CENTRE), box = QUADS_GATHER(BOX);
    return (BoxLanes){.centre =
                          scaled(rotated(stance->rotation, (VecLanes){centre.first, centre.second}),
                                 stance->scale),
                      .axis = rotated(stance->rotation, (VecLanes){box.first, box.second}),
                      .half_size = scaled((VecLanes){box.third, box.fourth}, stance->scale),
                      .radius = sizes.first * stance->scale,
                      .bound = sizes.fourth * stance->scale};
}

// A vector in a box's frame, without its signs.
INLINE VecLanes folded(const BoxLanes *box, VecLanes v) {
    return (VecLanes){lanes_abs(dot(box->axis, v)), lanes_abs(cross(box->axis, v))};
}

// The greater of the gaps at a box's own two faces. `skew` is the other's axis, folded.
INLINE Lanes gap_at_faces(const BoxLanes *own, const BoxLanes *other, VecLanes offset,
                          VecLanes skew) {
    Lanes core = other->bound - other->radius, along = lanes_min(dot(other->half_size, skew), core),
          across = lanes_min(dot(other->half_size, (VecLanes){skew.y, skew.x}), core);
    return lanes_max(offset.x - own->half_size.x - along, offset.y - own->half_size.y - across) -
           (own->radius + other->radius);
}

// How far it reaches along a line of unit length, which is folded.
INLINE Lanes reach_along(const BoxLanes *box, VecLanes line) {
    return lanes_min(dot(box->half_size, line) + box->radius, box->bound);
}

// Nothing of a mover that is further from its centre than the other piece can meet that.
INLINE Lanes turning_reach(const StanceLanes *own, VecLanes to_other, Lanes other_bound) {
    return lanes_abs(own->turn) *
           lanes_min(own->arm, lanes_abs(to_other.x) + lanes_abs(to_other.y) + other_bound);
}

uint32_t KERNEL(cull)(const HullPairs *pairs, float gaps[BATCH_WIDTH]) {
    uint32_t near = 0;
    for (uint32_t lane = 0; lane < BATCH_WIDTH; lane += LANES) {
        StanceLanes stance_a = stances_gather(pairs->stances[0] + lane),
                    stance_b = stances_gather(pairs->stances[1] + lane);
        BoxLanes a = boxes_gather(pairs->hulls[0] + lane, &stance_a),
                 b = boxes_gather(pairs->hulls[1] + lane, &stance_b);
        VecLanes to_b = sum(GET_VEC(pairs->offset), b.centre), offset = difference(to_b, a.centre),
                 in_a = folded(&a, offset), in_b = folded(&b, offset), skew = folded(&a, b.axis),
                 travel = difference(stance_b.travel, stance_a.travel);
        Lanes distance = length_of(offset.x, offset.y), inverse = 1.0F / lanes_max(distance, TINY),
              gap = lanes_max(
                  lanes_max(gap_at_faces(&a, &b, in_a, skew), gap_at_faces(&b, &a, in_b, skew)),
                  distance - reach_along(&a, scaled(in_a, inverse)) -
                      reach_along(&b, scaled(in_b, inverse))),
              reach =
                  lanes_min(stance_a.extent, stance_b.extent) * SPECULATIVE_MARGIN +
                  (float)TOUCHING + length_of(travel.x, travel.y) +
                  turning_reach(&stance_a, to_b, b.bound) +
                  turning_reach(&stance_b, difference(a.centre, GET_VEC(pairs->offset)), a.bound);
        PUT(gaps, gap);
        near |= mask_bits(gap < reach) << lane;
    }
    return near;
}
