// The contact cache: each contact's impulses, kept for warm starting the next tick, and whether it
// has been reported.
//
// The smaller mover of a pair keeps it. At most six discs of a disc's own size or more fit around
// it, so a few slots serve any scene without overlap, and bound the work in any scene with it.
#pragma once

#include <stdbool.h>

#include "base/memory.h"
#include "physics/packed.h"

enum { CACHE_SLOTS = 8, NO_SLOT = CACHE_SLOTS };

typedef struct {
    // A bit for each slot. Not bytes: a store to one would make the compiler reload every pointer.
    uint16_t used, seen, reported;
    uint16_t kept;              // those that are KeptContacts, and so count as seen in every tick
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
    QuadMask low = (QuadMask)quad_load(cache->keys), high = (QuadMask)quad_load(cache->keys + 4),
             found = ((low == (int32_t)key) & (QuadMask){8, 7, 6, 5}) |
                     ((high == (int32_t)key) & (QuadMask){4, 3, 2, 1});
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    halves[0] |= halves[1];
    return CACHE_SLOTS - (uint32_t)(halves[0] | halves[0] >> 32);
}

// A slot's source is the offset of its impulses among all the entries, in bytes. That is a multiple
// of four, so the lowest bit is free to say that the contact has been reported.
enum { SOURCE_REPORTED = 1 };

static inline uint32_t cache_source(const ContactCache *entries, uint32_t entry, uint32_t slot) {
    return (uint32_t)((const char *)&entries[entry].impulses[slot] - (const char *)entries) |
           (entries[entry].reported >> slot & SOURCE_REPORTED);
}

static inline uint32_t source_entry(uint32_t source) {
    return source / (uint32_t)sizeof(ContactCache);
}

static inline uint32_t source_slot(uint32_t source) {
    return (uint32_t)((source % sizeof(ContactCache) - offsetof(ContactCache, impulses)) /
                      (2 * sizeof(float)));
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

void cache_release(ContactCachePool *pool, uint32_t *entry);
void cache_forget_impulses(ContactCachePool *pool, uint32_t entry);

// Forgets the keys that were not seen since the last call. Returns whether any remain that the next
// call could forget.
static inline bool cache_prune(ContactCachePool *pool, uint32_t *entry) {
    ContactCache *cache = &pool->entries.items[*entry];
    uint16_t alive = cache->seen | cache->kept;
    if (!alive) {
        cache_release(pool, entry);
        return false;
    }
    for (uint32_t gone = cache->used & ~alive; gone; gone &= gone - 1)
        cache->keys[__builtin_ctz(gone)] = 0;
    cache->used = alive;
    cache->reported &= alive;
    cache->seen = 0;
    return alive != cache->kept;
}
