// What is remembered of a contact from tick to tick.
//
// The smaller mover of a pair keeps it. At most six discs of a disc's own size or more fit around
// it, so a few slots serve any scene without overlap, and bound the work in any scene with it.
#pragma once

#include <stdbool.h>

#include "base/memory.h"

enum { TOUCH_SLOTS = 8, NO_SLOT = TOUCH_SLOTS };

typedef struct {
    // A bit for each slot. Not bytes: a store to one would make the compiler reload every pointer.
    uint16_t used, seen, reported;
    uint32_t keys[TOUCH_SLOTS]; // the other mover's id, a barrier's key, or 0

    struct {
        float push, rub;
    } impulses[TOUCH_SLOTS];
} Touches;

typedef struct {
    LIST(Touches) entries; // entry 0 stays empty, for the movers that touch nothing
    IndexList spare;
} TouchPool;

static inline uint32_t touch_find(const Touches *touches, uint32_t key) {
    typedef int32_t Quad __attribute__((vector_size(16)));
    Quad low, high;
    memcpy(&low, touches->keys, sizeof low);
    memcpy(&high, touches->keys + 4, sizeof high);
    Quad found = ((low == (int32_t)key) & (Quad){8, 7, 6, 5}) |
                 ((high == (int32_t)key) & (Quad){4, 3, 2, 1});
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    halves[0] |= halves[1];
    return TOUCH_SLOTS - (uint32_t)(halves[0] | halves[0] >> 32);
}

static inline void touch_prefetch(const Touches *touches) {
    __builtin_prefetch(touches);
    __builtin_prefetch(&touches->impulses[3]);
}

// Takes a slot for a new key, and an entry if `*entry` is 0. Returns NO_SLOT if all are taken.
uint32_t touch_add(TouchPool *pool, uint32_t *entry, uint32_t key);

// Finds or adds a key, and keeps it for another tick.
static inline uint32_t touch_keep(TouchPool *pool, uint32_t *entry, uint32_t key) {
    uint32_t slot = touch_find(&pool->entries.items[*entry], key);
    if (slot == NO_SLOT)
        slot = touch_add(pool, entry, key);
    pool->entries.items[*entry].seen |= (uint16_t)(1U << slot & ((1U << TOUCH_SLOTS) - 1));
    return slot;
}

// Forgets the keys that were not kept since the last call. Returns whether any remain.
bool touch_prune(TouchPool *pool, uint32_t *entry);
void touch_release(TouchPool *pool, uint32_t *entry);
void touch_forget_impulses(TouchPool *pool, uint32_t entry);
