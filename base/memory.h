// Allocation, and growable lists. Everything that a client can grow is bounded, so no request can
// be blamed for running out of memory. It ends the process.
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define UNUSED __attribute__((unused))
#define CONTAINER_OF(pointer, Type, member) ((Type *)((char *)(pointer)-offsetof(Type, member)))

void *memory_zeroed(size_t count, size_t size);
void *memory_resize(void *block, size_t count, size_t size);
void *memory_copy(const void *block, size_t bytes);

// Aligned to `size`, a power of two.
void *memory_aligned(size_t count, size_t size);

// Returns `items` with room for at least `wanted`, and updates `capacity`.
void *memory_grow(void *items, uint32_t *capacity, size_t wanted, size_t size);

// The same, with those `wanted` zeroed.
void *memory_clear(void *items, uint32_t *capacity, size_t wanted, size_t size);

static inline void memory_prefetch(const void *block, size_t bytes) {
    for (size_t offset = 0; offset < bytes; offset += 64)
        __builtin_prefetch((const char *)block + offset);
    __builtin_prefetch((const char *)block + bytes - 1); // it may straddle one more line
}

// A zeroed list is empty. The macros take a pointer to one, and evaluate it more than once.
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

#define list_item_size(list) sizeof(__typeof__(*(list)->items))

#define list_bytes(list) ((size_t)(list)->capacity * list_item_size(list))

#define list_reserve(list, wanted)                                                                 \
    ((void)((size_t)(wanted) > (list)->capacity &&                                                 \
            ((list)->items =                                                                       \
                 memory_grow((list)->items, &(list)->capacity, (wanted), list_item_size(list)))))

#define list_push(list, ...)                                                                       \
    (list_reserve(list, (list)->count + 1), (list)->items[(list)->count] = (__VA_ARGS__),          \
     (void)(list)->count++)

// New items are left uninitialised.
#define list_resize(list, wanted) (list_reserve(list, wanted), (void)((list)->count = (wanted)))

#define list_copy(to, from)                                                                        \
    (list_resize(to, (from)->count),                                                               \
     (from)->count                                                                                 \
         ? (void)memcpy((to)->items, (from)->items, (from)->count * list_item_size(from))          \
         : (void)0)

#define list_clear_to(list, wanted)                                                                \
    ((list)->count = (wanted),                                                                     \
     (list)->items =                                                                               \
         memory_clear((list)->items, &(list)->capacity, (list)->count, list_item_size(list)),      \
     (void)0)

#define list_insert(list, index, ...)                                                              \
    (list_reserve(list, (list)->count + 1),                                                        \
     memmove((list)->items + (index) + 1, (list)->items + (index),                                 \
             ((list)->count++ - (index)) * list_item_size(list)),                                  \
     (void)((list)->items[index] = (__VA_ARGS__)))

// Keeps the order of the rest.
#define list_remove(list, index)                                                                   \
    (assert((size_t)(index) < (list)->count), (list)->count--,                                     \
     (void)memmove((list)->items + (index), (list)->items + (index) + 1,                           \
                   ((list)->count - (index)) * list_item_size(list)))

// For lists of pointers or numbers. The value must be there.
#define list_remove_value(list, value)                                                             \
    do {                                                                                           \
        uint32_t position_ = 0;                                                                    \
        while (position_ < (list)->count && (list)->items[position_] != (value))                   \
            position_++;                                                                           \
        list_remove(list, position_);                                                              \
    } while (0)

#define list_sort(list, compare)                                                                   \
    ((list)->count > 1 ? qsort((list)->items, (list)->count, list_item_size(list), compare)        \
                       : (void)0)

// Of those that compare equal, it keeps one.
#define list_sort_uniquely(list, compare)                                                          \
    do {                                                                                           \
        list_sort(list, compare);                                                                  \
        uint32_t kept_ = 0;                                                                        \
        for (uint32_t next_ = 0; next_ < (list)->count; next_++)                                   \
            if (!kept_ || compare(&(list)->items[next_], &(list)->items[kept_ - 1]) != 0)          \
                (list)->items[kept_++] = (list)->items[next_];                                     \
        (list)->count = kept_;                                                                     \
    } while (0)

// In a sorted list, the position of the first item that is not before `key`. `compare` gets the
// address of an item, and then the key.
#define list_seek(list, key, compare)                                                              \
    memory_seek((list)->items, (list)->count, list_item_size(list), key, compare)

static inline uint32_t memory_seek(const void *items, uint32_t count, size_t size, const void *key,
                                   int (*compare)(const void *item, const void *key)) {
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (compare((const char *)items + middle * size, key) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#define list_free(list) (free((list)->items), (void)memset((list), 0, sizeof *(list)))

// The list must not grow during the loop.
#define list_each(item, list)                                                                      \
    for (__typeof__(*(list)->items) *item = (list)->items;                                         \
         item && item < (list)->items + (list)->count; item++)

// For lists of structs that start with a uint32_t id, in rising order: the first position whose id
// is at least `id`, and the item with exactly that id, or NULL.
#define list_seek_id(list, id)                                                                     \
    memory_seek_id((list)->items, (list)->count, list_item_size(list), id)
#define list_find_id(list, id)                                                                     \
    ((__typeof__(*(list)->items) *)memory_find_id((list)->items, (list)->count,                    \
                                                  list_item_size(list), id))

// The position of an item that must be there.
#define list_position_of_id(list, id)                                                              \
    memory_position_of_id((list)->items, (list)->count, list_item_size(list), id)

uint32_t memory_position_of_id(const void *items, uint32_t count, size_t size, uint32_t id);
uint32_t memory_seek_id(const void *items, uint32_t count, size_t size, uint32_t id);
void *memory_find_id(void *items, uint32_t count, size_t size, uint32_t id);

typedef LIST(uint32_t) IndexList;

int compare_indices(const void *a, const void *b);

// Puts them in rising order, and drops the repeats.
void indices_sort_uniquely(IndexList *list);
