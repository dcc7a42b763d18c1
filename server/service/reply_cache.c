#include "server/service/reply_cache.h"

#include "proto/schema/command.h"

// Each change takes two entries: one under its ref, and one under its request id. The rest is room
// for long steps that end among the others.
enum { MAX_ENTRIES = 2 * REMEMBERED_CHANGES + 16 };

struct ReplyCache {
    uint32_t references;
    LIST(CachedReply) entries; // oldest first
};

ReplyCache *reply_cache_create(void) {
    ReplyCache *cache = memory_zeroed(1, sizeof *cache);
    cache->references = 1;
    return cache;
}

ReplyCache *reply_cache_retain(ReplyCache *cache) {
    cache->references++;
    return cache;
}

void reply_cache_release(ReplyCache *cache) {
    assert(cache->references > 0);
    if (--cache->references)
        return;
    list_each (entry, &cache->entries)
        free(entry->reply);
    list_free(&cache->entries);
    free(cache);
}

const CachedReply *reply_cache_find(const ReplyCache *cache, uint64_t key) {
    list_each (entry, &cache->entries)
        if (entry->key == key)
            return entry;
    return NULL;
}

const CachedReply *reply_cache_at(const ReplyCache *cache, uint32_t index) {
    return index < cache->entries.count ? &cache->entries.items[index] : NULL;
}

void reply_cache_forget(ReplyCache *cache, uint64_t key) {
    const CachedReply *known = reply_cache_find(cache, key);
    if (!known || known->reply)
        return;
    size_t position = (size_t)(known - cache->entries.items);
    list_remove(&cache->entries, position);
}

// A command that is still running is never forgotten, however many come after it.
static void forget_oldest(ReplyCache *cache) {
    for (uint32_t i = 0; i + MAX_ENTRIES < cache->entries.count; i++) {
        if (cache->entries.items[i].reply) {
            free(cache->entries.items[i].reply);
            list_remove(&cache->entries, i);
            return;
        }
    }
}

void reply_cache_put(ReplyCache *cache, uint64_t key, const char *reply) {
    if (!key)
        return;
    CachedReply entry = {key, reply ? memory_copy(reply, strlen(reply) + 1) : NULL};
    const CachedReply *known = reply_cache_find(cache, key);
    if (known) {
        size_t position = (size_t)(known - cache->entries.items);
        free(known->reply);
        cache->entries.items[position] = entry;
        if (cache->entries.count - position <= (size_t)2 * REMEMBERED_CHANGES)
            return;
        // It ran for so long that it is next to be forgotten, and a repeat may still be on its way.
        // So it moves to the end.
        list_remove(&cache->entries, position);
    }
    list_push(&cache->entries, entry);
    forget_oldest(cache);
}
