// Disjoint sets of numbers. Each has a parent in its set, and the lowest is the root.
#pragma once

#include "base/memory.h"

static inline void union_find_reset(IndexList *parents, uint32_t count) {
    list_resize(parents, count);
    for (uint32_t item = 0; item < count; item++)
        parents->items[item] = item;
}

static inline uint32_t union_find_root(uint32_t *parents, uint32_t item) {
    while (parents[item] != item) {
        parents[item] = parents[parents[item]];
        item = parents[item];
    }
    return item;
}

// Returns false if they were in one set already.
static inline bool union_find_join(uint32_t *parents, uint32_t a, uint32_t b) {
    a = union_find_root(parents, a);
    b = union_find_root(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
    return a != b;
}
