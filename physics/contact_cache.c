#include "physics/contact_cache.h"

uint32_t cache_add(ContactCachePool *pool, uint32_t *entry, uint32_t key) {
    if (!*entry && pool->spare.count) {
        *entry = pool->spare.items[--pool->spare.count];
    } else if (!*entry) {
        *entry = pool->entries.count;
        list_push(&pool->entries, (ContactCache){0});
        list_reserve(&pool->spare, pool->entries.count);
    }
    ContactCache *cache = &pool->entries.items[*entry];
    uint32_t slot = (uint32_t)__builtin_ctz(~(uint32_t)cache->used);
    if (slot < CACHE_SLOTS) {
        cache->keys[slot] = key;
        cache->impulses[slot].normal = cache->impulses[slot].tangent = 0;
        cache->used |= (uint16_t)(1U << slot);
    }
    return slot;
}

void cache_release(ContactCachePool *pool, uint32_t *entry) {
    if (!*entry)
        return;
    pool->entries.items[*entry] = (ContactCache){0};
    list_push(&pool->spare, *entry);
    *entry = 0;
}

void cache_forget_impulses(ContactCachePool *pool, uint32_t entry) {
    ContactCache *cache = &pool->entries.items[entry];
    memset(cache->impulses, 0, sizeof cache->impulses);
}
