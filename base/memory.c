#include "base/memory.h"

#include <stdio.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

enum { VECTOR_BYTES = 32, CACHE_LINE = 64 };

static void *checked(void *block) {
    if (!block) {
#ifndef __wasm__
        fputs("jostle: out of memory\n", stderr);
#endif
        abort();
    }
    return block;
}

// A step over many movers reaches all over its arrays, and small pages would overflow the TLB.
static void *with_huge_pages(void *block, size_t bytes) {
#ifdef MADV_HUGEPAGE
    enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };

    size_t offset = (uintptr_t)block % PAGE;
    if (bytes >= HUGE_PAGE)
        madvise((char *)block - offset, bytes + offset, MADV_HUGEPAGE);
#else
    (void)bytes;
#endif
    return block;
}

void *memory_zeroed(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size));
}

void *memory_resize(void *block, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        return checked(NULL);
    return with_huge_pages(checked(realloc(block, bytes ? bytes : 1)), bytes);
}

void *memory_aligned(size_t count, size_t size) {
    return with_huge_pages(checked(aligned_alloc(size, count * size)), count * size);
}

void *memory_copy(const void *block, size_t bytes) {
    void *copy = memory_resize(NULL, bytes, 1);
    return bytes ? memcpy(copy, block, bytes) : copy;
}

void *memory_grow(void *items, uint32_t *capacity, size_t wanted, size_t size) {
    // Small lists double. Big ones hold most of the memory, so they take less slack.
    enum { SMALL_BYTES = 4096 };

    size_t small = SMALL_BYTES / size + 1,
           roomy = wanted + (wanted < small ? wanted : small + wanted / 32);
    if (roomy > UINT32_MAX)
        return checked(NULL);
    size_t kept = *capacity * size;
    *capacity = (uint32_t)roomy;
    if (size % VECTOR_BYTES)
        return memory_resize(items, roomy, size);
    // Items that are made of whole vectors must not straddle the cache's lines.
    void *aligned = memory_aligned((roomy * size + CACHE_LINE - 1) / CACHE_LINE, CACHE_LINE);
    if (items)
        memcpy(aligned, items, kept);
    free(items);
    return aligned;
}

void *memory_clear(void *items, uint32_t *capacity, size_t wanted, size_t size) {
    return memset(wanted < *capacity ? items : memory_grow(items, capacity, wanted + 1, size), 0,
                  wanted * size);
}

static uint32_t id_at(const void *items, size_t size, uint32_t position) {
    return *(const uint32_t *)((const char *)items + position * size);
}

uint32_t memory_seek_id(const void *items, uint32_t count, size_t size, uint32_t id) {
    return memory_seek(items, count, size, &id, compare_indices);
}

uint32_t memory_position_of_id(const void *items, uint32_t count, size_t size, uint32_t id) {
    uint32_t position = memory_seek_id(items, count, size, id);
    assert(position < count && id_at(items, size, position) == id);
    return position;
}

void *memory_find_id(void *items, uint32_t count, size_t size, uint32_t id) {
    // Ids are mostly given out one after another, which tells where to look first, counting from
    // one end or the other.
    uint32_t position = count ? id - id_at(items, size, 0) : 0;
    if (count && position >= count)
        position = count - 1 - (id_at(items, size, count - 1) - id);
    if (position >= count || id_at(items, size, position) != id)
        position = memory_seek_id(items, count, size, id);
    if (position == count || id_at(items, size, position) != id)
        return NULL;
    return (char *)items + position * size;
}

int compare_indices(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

void indices_sort_uniquely(IndexList *list) {
    list_sort_uniquely(list, compare_indices);
}
