// The stances of a batch's movers, as lanes.
#pragma once

#include "physics/contact_geometry.h"
#include "physics/kernels/columns.h"

typedef struct {
    VecLanes rotation, velocity, travel;
    Lanes scale, extent, omega, turn, arm, friction, bounce;
    Mask flags;
} StanceLanes;

#define POSE(lane) (&stances[lane]->cos)
#define VELOCITY(lane) (&stances[lane]->velocity.x)
#define TRAVEL(lane) (&stances[lane]->travel.x)
#define KIND(lane) (&stances[lane]->bounce)

// The compiler drops the lines that are not used.
INLINE StanceLanes stances_gather(const Stance *const *stances) {
    QuadLanes pose = QUADS_GATHER(POSE), velocity = QUADS_GATHER(VELOCITY),
              travel = QUADS_GATHER(TRAVEL), kind = QUADS_GATHER(KIND);
    return (StanceLanes){.rotation = {pose.first, pose.second},
                         .scale = pose.third,
                         .extent = pose.fourth,
                         .velocity = {velocity.first, velocity.second},
                         .omega = velocity.third,
                         .friction = velocity.fourth,
                         .travel = {travel.first, travel.second},
                         .turn = travel.third,
                         .arm = travel.fourth,
                         .bounce = kind.first,
                         .flags = (Mask)kind.second};
}

// As pair_is_speculative. `flags` are those of either side.
INLINE Mask are_speculative(Mask flags, Lanes bounce, bool is_busy) {
    return ((flags & BODY_SUBSTEPPED) == 0) &
           ((bounce <= (is_busy ? MAX_SPECULATIVE_BOUNCE : -1.0F)) |
            ((flags & BODY_ITERATED) != 0));
}

// The velocity of b's point less that of a's. The point is measured from a's centre.
INLINE VecLanes relative_at(VecLanes linear, Lanes turn_a, Lanes turn_b, VecLanes offset,
                            VecLanes point) {
    return sum(linear, left_of(difference(scaled(difference(point, offset), turn_b),
                                          scaled(point, turn_a))));
}
