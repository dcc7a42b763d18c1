// Decides which manifolds are near enough to matter in this tick, and how far each pair may move
// before it must be swept.
#include "physics/kernels/stances.h"

// The shares of the thinner piece by which a pair may move unswept: one that the solver holds, and
// one that only grazes.
#define HELD_CLEARANCE 0.1F
#define GRAZING_CLEARANCE 0.02F

// A speculative contact does not bounce by less than this share of the thinner piece in a tick.
#define LEAST_REBOUND 0.002F

#define SIDE(lane) ((float *)&out[lane])
#define CORES(lane) (out[lane].core_x)
#define OFFSET(lane) (&out[lane].offset.x)
#define NORMAL(lane) (&out[lane].normal.x)

// The solver's first body is the reference, and its points are measured from the second.
INLINE void constrain(const ManifoldLanes *in, uint32_t lane, VecLanes offset, Lanes friction,
                      Lanes rebound, ManifoldConstraint *out) {
    Mask of_a = mask_of_bits(in->a_is_reference >> lane);
    Lanes side = lanes_pick(of_a, lanes_of(1), lanes_of(-1));
    VecLanes origin = {lanes_keep(of_a, offset.x), lanes_keep(of_a, offset.y)};
    QuadLanes sides = {side, side, rebound, GET(in->radius)},
              cores = {GET(in->core_x[0]) - origin.x, GET(in->core_x[1]) - origin.x,
                       GET(in->core_y[0]) - origin.y, GET(in->core_y[1]) - origin.y},
              offsets = {offset.x * side, offset.y * side, GET(in->curvature), friction},
              normals = {GET(in->normal_x) * side, GET(in->normal_y) * side, GET(in->separation[0]),
                         GET(in->separation[1])};
    QUADS_SCATTER(SIDE, sides);
    QUADS_SCATTER(CORES, cores);
    QUADS_SCATTER(OFFSET, offsets);
    QUADS_SCATTER(NORMAL, normals);
}

// Sets the speeds at which the points close. Returns the lanes in which one comes within the
// margin, and sets `fastest` to the speed of the fastest that may strike. The solver looks a little
// past the end of the tick.
INLINE Mask find_closing(const ManifoldLanes *in, uint32_t lane, const StanceLanes *a,
                         const StanceLanes *b, VecLanes offset, float tick, Assessment *out,
                         Lanes *fastest) {
    Mask comes_near = {0};
    *fastest = lanes_of(0);
    for (int i = 0; i < 2; i++) {
        VecLanes core = {GET(in->core_x[i]), GET(in->core_y[i])};
        Lanes closing = -dot(relative_at(difference(b->velocity, a->velocity), a->omega, b->omega,
                                         offset, core),
                             GET_VEC(in->normal)),
              left = GET(in->separation[i]) - lanes_max(closing, lanes_of(0)) * tick;
        PUT(out->closing[i], closing);
        comes_near |= left < GET(in->extent) * SPECULATIVE_MARGIN;
        *fastest = lanes_max(*fastest, lanes_keep(left < closing * tick, closing));
    }
    return comes_near;
}

void KERNEL(assess)(const HullPairs *pairs, const ManifoldLanes *in, float tick, bool is_busy,
                    Assessment *out) {
    out->is_near = out->is_speculative = out->rebounds = out->is_fixed = out->is_placed = 0;
    for (uint32_t lane = 0; lane < BATCH_WIDTH; lane += LANES) {
        StanceLanes a = stances_gather(pairs->stances[0] + lane),
                    b = stances_gather(pairs->stances[1] + lane);
        VecLanes offset = GET_VEC(pairs->offset);
        Lanes bounce = lanes_min(a.bounce, b.bounce), gap = GET(in->gap), extent = GET(in->extent),
              room = lanes_max(gap, lanes_of(0)), fastest;
        Mask flags = a.flags | b.flags, is_speculative = are_speculative(flags, bounce, is_busy),
             has_points = GET(in->separation[0]) < ABSENT,
             comes_near = find_closing(in, lane, &a, &b, offset, tick, out, &fastest),
             is_close = gap < extent * (float)(1 + CONTACT_MARGIN) + (float)TOUCHING,
             is_near = has_points & ((is_speculative & comes_near) | (~is_speculative & is_close));
        // The solver parts two free movers, so the sweep need only keep them out of each other's
        // core.
        Mask is_loose = is_speculative & ((flags & BODY_FIXED) == 0);
        Lanes slack = lanes_keep(is_loose, GET(in->depth) * (float)CORE),
              passing = room + extent * GRAZING_CLEARANCE + slack,
              held = lanes_pick(
                  is_loose, gap + slack,
                  lanes_min(room + extent * HELD_CLEARANCE, gap + GET(in->depth) * 0.5F)),
              rebound = fastest * bounce;
        PUT(out->clearance,
            lanes_pick(is_near, held, lanes_pick(has_points, gap + slack, passing)));
        PUT(out->passing, passing);
        PUT(out->bounce, bounce);
        Mask rebounds = is_speculative & (rebound * tick > extent * LEAST_REBOUND);
        constrain(in, lane, offset, lanes_min(a.friction, b.friction),
                  lanes_keep(rebounds, rebound), out->constraints + lane);
        out->is_near |= mask_bits(is_near) << lane;
        out->is_speculative |= mask_bits(is_speculative) << lane;
        out->rebounds |= mask_bits(rebounds) << lane;
        out->is_fixed |= mask_bits((flags & BODY_FIXED) != 0) << lane;
        out->is_placed |= mask_bits((flags & BODY_PLACED) != 0) << lane;
    }
}
