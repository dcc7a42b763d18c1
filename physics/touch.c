#include "physics/touch.h"

uint32_t touch_add(TouchPool *pool, uint32_t *entry, uint32_t key) {
    if (!*entry && pool->spare.count) {
        *entry = pool->spare.items[--pool->spare.count];
    } else if (!*entry) {
        *entry = pool->entries.count;
        list_push(&pool->entries, (Touches){0});
        list_reserve(&pool->spare, pool->entries.count);
    }
    Touches *touches = &pool->entries.items[*entry];
    uint32_t slot = (uint32_t)__builtin_ctz(~(uint32_t)touches->used);
    if (slot < TOUCH_SLOTS) {
        touches->keys[slot] = key;
        touches->impulses[slot].push = touches->impulses[slot].rub = 0;
        touches->used |= (uint16_t)(1U << slot);
    }
    return slot;
}

bool touch_prune(TouchPool *pool, uint32_t *entry) {
    Touches *touches = &pool->entries.items[*entry];
    if (!touches->seen) {
        touch_release(pool, entry);
        return false;
    }
    for (uint32_t gone = touches->used & ~touches->seen; gone; gone &= gone - 1)
        touches->keys[__builtin_ctz(gone)] = 0;
    touches->used = touches->seen;
    touches->reported &= touches->seen;
    touches->seen = 0;
    return true;
}

void touch_release(TouchPool *pool, uint32_t *entry) {
    if (!*entry)
        return;
    pool->entries.items[*entry] = (Touches){0};
    list_push(&pool->spare, *entry);
    *entry = 0;
}

void touch_forget_impulses(TouchPool *pool, uint32_t entry) {
    Touches *touches = &pool->entries.items[entry];
    memset(touches->impulses, 0, sizeof touches->impulses);
}
