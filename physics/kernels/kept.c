// The inner loops of kept_contacts.c, and of giving the caches their impulses.
#include "physics/contact_geometry.h"
#include "physics/kernels/columns.h"

// Nearer than this share of the smaller radius, two centres give no normal that a float can hold.
#define LEAST_DISTANCE 0.25F

uint32_t KERNEL(drop_kept)(const World *world, const Pair *pairs, uint32_t count, Pair *others) {
    const KeptPartners *all = world->kept.partners.items;
    uint32_t left = 0;
    for (const Pair *pair = pairs; pair < pairs + count; pair++) {
        Pair ordered = pair_in_order(*pair);
        uint32_t found = 0;
        for (uint32_t first = 0; first < MAX_KEPT_PARTNERS; first += LANES)
            found |=
                mask_bits((Mask)bits_load(all[ordered.a].partners + first) == (int32_t)ordered.b)
                << first;
        others[left] = *pair;
        left += !(found & ((1U << MAX_KEPT_PARTNERS) - 1));
    }
    return left;
}

#define RELATIVE(lane) (relative[lane])

KeptFindings KERNEL(review_kept)(const World *world, ContactBatch *batch) {
    const Body *bodies = world->bodies;
    const uint32_t *movers = world->solver.movers.items;
    KeptFindings findings = {0};
    for (uint32_t lane = 0; lane < BATCH_WIDTH; lane += LANES) {
        float relative[LANES][4];
        for (uint32_t i = 0; i < LANES; i++)
            quad_of_difference(relative[i], &bodies[movers[body_at_offset(batch->b[lane + i])]],
                               &bodies[movers[body_at_offset(batch->a[lane + i])]]);
        QuadLanes motion = QUADS_GATHER(RELATIVE);
        VecLanes start = {motion.first, motion.second}, velocity = {motion.third, motion.fourth},
                 offset = sum(start, scaled(velocity, lanes_of((float)world->solver.substep / 2)));
        Lanes distance = length_of(offset.x, offset.y), smaller = GET(batch->smaller),
              inverse = lanes_keep(smaller > 0, 1.0F / lanes_max(distance, TINY)),
              separation = distance - GET(batch->reach),
              impulse = lanes_significant(GET(batch->normal_impulse)),
              closing = -dot(start, velocity) * inverse;
        Mask strikes =
            (closing > GET(batch->gentle_speed)) &
            (closing * GET(batch->normal_mass) > impulse * (float)(2 * world->solver.substeps));
        findings.may_strike |= mask_bits(strikes) << lane;
        findings.have_parted |= mask_bits((separation > smaller * (float)CONTACT_MARGIN) |
                                          (distance < smaller * LEAST_DISTANCE))
                                << lane;
        PUT_VEC(batch->normal, scaled(offset, inverse));
        PUT(batch->separation, separation);
        PUT(batch->curvature, inverse);
        PUT(batch->normal_impulse, impulse);
        PUT(batch->tangent_impulse, lanes_significant(GET(batch->tangent_impulse)));
        PUT(batch->total_normal_impulse, lanes_of(0));
    }
    return findings;
}

// The spare lanes write zeros to the start of entry 0, which has only those.
uint32_t KERNEL(cache_impulses)(void *caches, const ContactBatch *batch, float scale,
                                bool *acted_on) {
    uint32_t unreported = 0;
    for (uint32_t lane = 0; lane < BATCH_WIDTH; lane += LANES) {
        Lanes normal = lanes_significant(GET(batch->normal_impulse) * scale),
              tangent = lanes_significant(GET(batch->tangent_impulse) * scale);
        Mask is_loaded = GET(batch->total_normal_impulse) > 0,
             acted = is_loaded | (GET(batch->separation) < 0);
        FloatVec impulses[LANES];
        for (int i = 0; i < LANES; i++)
            impulses[i] = (FloatVec){normal[i], tangent[i]};
        for (int i = 0; i < LANES; i++)
            memcpy((char *)caches + (batch->source[lane + i] & ~(uint32_t)SOURCE_REPORTED),
                   &impulses[i], sizeof(FloatVec));
        bodies_mark(acted_on, batch->a + lane, acted);
        bodies_mark(acted_on, batch->b + lane, acted);
        unreported |=
            mask_bits(is_loaded & (((Mask)bits_load(batch->source + lane) & SOURCE_REPORTED) == 0))
            << lane;
    }
    return unreported;
}
