// Leave to take memory from a total that all the rooms draw on, each from its own thread.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    atomic_size_t *total;
    size_t ceiling; // for the total
    size_t taken;
} MemoryGrant;

static inline bool grant_take(MemoryGrant *grant, size_t bytes) {
    size_t total = atomic_load(grant->total);
    do {
        if (total > grant->ceiling || bytes > grant->ceiling - total)
            return false;
    } while (!atomic_compare_exchange_weak(grant->total, &total, total + bytes));
    grant->taken += bytes;
    return true;
}
