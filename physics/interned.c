#include "physics/interned.h"

#include "base/memory.h"

// The count of references lies just before the value.
static uint64_t *references_of(const void *value) {
    return (uint64_t *)value - 1;
}

static void *create(const void *value, size_t size) {
    uint64_t *references = memory_resize(NULL, 1, sizeof *references + size);
    *references = 1;
    return memcpy(references + 1, value, size);
}

static size_t slot_of(const void *value, size_t size) {
    uint64_t hash = 0, word;
    for (size_t offset = 0; offset < size; offset += sizeof word) {
        memcpy(&word, (const char *)value + offset, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    return hash % INTERNER_SLOTS;
}

const void *interner_get(Interner *interner, const void *value, size_t size) {
    assert(size % sizeof(uint64_t) == 0);
    const void **recent = &interner->recent[slot_of(value, size)];
    if (!*recent || memcmp(*recent, value, size) != 0) {
        interned_release(*recent);
        *recent = create(value, size);
    }
    return interned_retain(*recent);
}

void interner_free(Interner *interner) {
    for (size_t i = 0; i < INTERNER_SLOTS; i++)
        interned_release(interner->recent[i]);
}

const void *interned_retain(const void *value) {
    if (value)
        ++*references_of(value);
    return value;
}

void interned_release(const void *value) {
    if (value && !--*references_of(value))
        free(references_of(value));
}

void *interned_own(const void *value, size_t size) {
    if (*references_of(value) == 1)
        return (void *)value;
    --*references_of(value);
    return create(value, size);
}
