// Takes the lasting contacts of discs from their caches to the solver, and their impulses back.
#include "physics/colours.h"
#include "physics/kernels/columns.h"

INLINE uint32_t slots_with(const ContactCache *cache, uint32_t key) {
    uint32_t slots = 0;
    for (uint32_t first = 0; first < CACHE_SLOTS; first += LANES)
        slots |= mask_bits((Mask)bits_load(cache->keys + first) == (int32_t)key) << first;
    return slots;
}

uint64_t KERNEL(find_lasting)(World *world, PairChunk *chunk) {
    const Collider *colliders = world->colliders;
    ContactCache *entries = world->caches.entries.items;
    uint32_t owners[CHUNK], keys[CHUNK];
    EACH_BIT (lane, chunk->is_usual) {
        owners[lane] = colliders[chunk->a[lane]].cache;
        keys[lane] = colliders[chunk->b[lane]].id;
        __builtin_prefetch(&entries[owners[lane]]);
        __builtin_prefetch(&entries[owners[lane]].impulses[3]);
    }
    uint64_t lasting = 0;
    EACH_BIT (lane, chunk->is_usual) {
        uint32_t entry = owners[lane], found = slots_with(&entries[entry], keys[lane]);
        if (__builtin_expect(!found, false)) {
            found = 1U << mover_cache_contact(world, chunk->a[lane], keys[lane]);
            entry = colliders[chunk->a[lane]].cache;
            entries = world->caches.entries.items;
            if (found == 1U << NO_SLOT)
                continue;
        }
        uint32_t slot = (uint32_t)__builtin_ctz(found);
        ContactCache *cache = &entries[entry];
        ContactConstraint *constraint = &chunk->constraints[lane];
        cache->seen |= (uint16_t)found;
        lasting |= (uint64_t)(cache->impulses[slot].normal >= constraint->normal_impulse) << lane;
        constraint->source = cache_source(entries, entry, slot);
        constraint->normal_impulse = cache->impulses[slot].normal;
        constraint->tangent_impulse = cache->impulses[slot].tangent;
    }
    return lasting;
}

void KERNEL(load_lasting)(World *world, const PairChunk *chunk, uint64_t lanes) {
    Solver *solver = &world->solver;
    IndexList movers = solver->movers;
    Collider *colliders = world->colliders;
    EACH_BIT (lane, lanes) {
        ColouredPair bodies =
            colour_free_pair(&movers, colliders, (Pair){chunk->a[lane], chunk->b[lane]});
        colour_add_contact(&solver->colours[bodies.colour], bodies, &chunk->constraints[lane]);
    }
    solver->movers.count = movers.count;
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
