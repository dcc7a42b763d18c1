// The contact cache: each contact's impulses, kept for warm starting the next tick, and whether it
// has been reported.
//
// The smaller mover of a pair keeps it. At most six discs of a disc's own size or more fit around
// it, so a few slots serve any scene without overlap, and bound the work in any scene with it.
#pragma once

#include <stdbool.h>

#include "base/memory.h"

enum { CACHE_SLOTS = 8, NO_SLOT = CACHE_SLOTS };

typedef struct {
    // A bit for each slot. Not bytes: a store to one would make the compiler reload every pointer.
    uint16_t used, seen, reported;
    uint32_t keys[CACHE_SLOTS]; // the other mover's id, a segment's key, or 0

    struct {
        float normal, tangent;
    } impulses[CACHE_SLOTS];
} ContactCache;

typedef struct {
    LIST(ContactCache) entries; // entry 0 stays empty, for the movers that touch nothing
    IndexList spare;
} ContactCachePool;

static inline uint32_t cache_find(const ContactCache *cache, uint32_t key) {
    typedef int32_t Quad __attribute__((vector_size(16)));
    Quad low, high;
    memcpy(&low, cache->keys, sizeof low);
    memcpy(&high, cache->keys + 4, sizeof high);
    Quad found = ((low == (int32_t)key) & (Quad){8, 7, 6, 5}) |
                 ((high == (int32_t)key) & (Quad){4, 3, 2, 1});
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    halves[0] |= halves[1];
    return CACHE_SLOTS - (uint32_t)(halves[0] | halves[0] >> 32);
}

static inline void cache_prefetch(const ContactCache *cache) {
    __builtin_prefetch(cache);
    __builtin_prefetch(&cache->impulses[3]);
}

// Takes a slot for a new key, and an entry if `*entry` is 0. Returns NO_SLOT if all are taken.
uint32_t cache_add(ContactCachePool *pool, uint32_t *entry, uint32_t key);

// Finds or adds a key, and keeps it for another tick.
static inline uint32_t cache_keep(ContactCachePool *pool, uint32_t *entry, uint32_t key) {
    uint32_t slot = cache_find(&pool->entries.items[*entry], key);
    if (slot == NO_SLOT)
        slot = cache_add(pool, entry, key);
    pool->entries.items[*entry].seen |= (uint16_t)(1U << slot & ((1U << CACHE_SLOTS) - 1));
    return slot;
}

// Forgets the keys that were not kept since the last call. Returns whether any remain.
bool cache_prune(ContactCachePool *pool, uint32_t *entry);
void cache_release(ContactCachePool *pool, uint32_t *entry);
void cache_forget_impulses(ContactCachePool *pool, uint32_t entry);
