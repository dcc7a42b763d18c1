// Sorts the pairs that the broad phase found, eight at a time. contacts.c and
// narrow_phase.c take each kind on.
#include "physics/kernels/stances.h"

// What a pair's two movers have, in the order in which they came.
typedef struct {
    VecLanes movers, offset, velocity; // the first as bits; the others b's less a's
    Lanes radii[2], smaller, gap;
    Mask either, both; // of their flags
} Movers;

typedef struct {
    Lanes bounce;
    Mask meet;
} Materials;

INLINE uint64_t chunk_bits(Mask mask, uint32_t lane) {
    return (uint64_t)mask_bits(mask) << lane;
}

#define RELATIVE(lane) (relative[lane])
#define SIZE_OF_A(lane) (&bodies[pairs[lane].a].leg_start)
#define SIZE_OF_B(lane) (&bodies[pairs[lane].b].leg_start)

INLINE Movers movers_gather(const Body *bodies, const Pair *pairs) {
    float relative[LANES][4];
    for (int lane = 0; lane < LANES; lane++)
        quad_of_difference(relative[lane], &bodies[pairs[lane].b], &bodies[pairs[lane].a]);
    QuadLanes motion = QUADS_GATHER(RELATIVE), a = QUADS_GATHER(SIZE_OF_A),
              b = QUADS_GATHER(SIZE_OF_B);
    Lanes distance = length_of(motion.first, motion.second);
    return (Movers){.movers = pairs_load(pairs),
                    .offset = {motion.first, motion.second},
                    .velocity = {motion.third, motion.fourth},
                    .radii = {a.second, b.second},
                    .smaller = lanes_min(a.second, b.second),
                    .gap = distance * (1 - 1e-6F) - (a.second + b.second),
                    .either = (Mask)a.fourth | (Mask)b.fourth,
                    .both = (Mask)a.fourth & (Mask)b.fourth};
}

#define MATERIAL_OF_A(lane) (&colliders[pairs[lane].a].bounce)
#define MATERIAL_OF_B(lane) (&colliders[pairs[lane].b].bounce)

INLINE Materials materials_gather(const Collider *colliders, const Pair *pairs) {
    QuadLanes a = QUADS_GATHER(MATERIAL_OF_A), b = QUADS_GATHER(MATERIAL_OF_B);
    return (Materials){lanes_min(a.first, b.first), (((Mask)a.third & (Mask)b.fourth) != 0) &
                                                        (((Mask)b.third & (Mask)a.fourth) != 0)};
}

// The broad phase also pairs those that hurry along together, and cannot touch.
INLINE void sort_rigid(const World *world, const Movers *in, Materials materials, Mask is_rigid,
                       Mask swaps, uint32_t lane, PairChunk *out) {
    Lanes travel = length_of(in->velocity.x, in->velocity.y) * (float)world->tick;
    Mask meets = is_rigid & materials.meet &
                 (((in->both & BODY_FIXED) == 0) | ((in->either & BODY_SENSOR) != 0)),
         is_far = in->gap > travel + in->smaller * SPECULATIVE_MARGIN + (float)TOUCHING,
         is_throng = are_speculative(in->either, materials.bounce, world->is_busy) &
                     ((in->either & BODY_NOT_IN_THRONG) == 0) &
                     (lanes_max(in->radii[0], in->radii[1]) < in->smaller * MAX_LIKE_SIZES);
    PUT_VEC(out->offset, vec_pick(swaps, reversed(in->offset), in->offset));
    PUT(out->clearance, lanes_pick(is_far, in->gap, lanes_of(INFINITY)));
    Mask is_unwatched =
        is_throng & ((in->both & (throng_is_unwatched(world) ? BODY_WAS_CONSTRAINED : 0)) != 0);
    out->is_rigid |= chunk_bits(meets & ~(is_far & is_unwatched), lane);
    out->is_unwatched |= chunk_bits(is_unwatched, lane);
    out->is_far |= chunk_bits(is_far, lane);
    out->is_throng |= world->is_busy ? chunk_bits(is_throng, lane) : 0;
    out->has_plain_disc |= chunk_bits((in->both & BODY_RIGID) == 0, lane);
    out->are_linked |= chunk_bits((in->both & BODY_LINKED) != 0, lane);
}

INLINE void sort_lanes(const World *world, const Pair *pairs, uint32_t lane, PairChunk *out) {
    Movers in = movers_gather(world->bodies, pairs);
    // As pair_in_order for rigid bodies, and pair_by_owner for discs.
    Mask is_rigid = (in.either & BODY_RIGID) != 0,
         by_order = is_rigid | (in.radii[0] == in.radii[1]),
         swaps = (by_order & ((Mask)in.movers.y < (Mask)in.movers.x)) |
                 (~by_order & (in.radii[1] < in.radii[0])),
         is_apart = in.gap >= in.smaller * (float)CONTACT_MARGIN, near = ~is_rigid & ~is_apart;
    bits_store(out->a + lane, lanes_pick(swaps, in.movers.y, in.movers.x));
    bits_store(out->b + lane, lanes_pick(swaps, in.movers.x, in.movers.y));
    out->is_apart |= chunk_bits(~is_rigid & is_apart, lane);
    out->is_near |= chunk_bits(near, lane);
    if (mask_bits(is_rigid))
        sort_rigid(world, &in, materials_gather(world->colliders, pairs), is_rigid, swaps, lane,
                   out);
}

void KERNEL(sort_pairs)(const World *world, const Pair *pairs, uint32_t count, PairChunk *out) {
    out->is_apart = out->is_near = 0;
    out->is_rigid = out->is_far = out->is_throng = out->is_unwatched = out->are_linked =
        out->has_plain_disc = 0;
    for (uint32_t lane = 0; lane < count; lane += LANES)
        sort_lanes(world, pairs + lane, lane, out);
    uint64_t used = count < CHUNK ? (1ULL << count) - 1 : UINT64_MAX;
    out->is_apart &= used;
    out->is_near &= used;
    out->is_rigid &= used;
}
