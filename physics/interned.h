// Read-only values that equal ones share, as the parameters of a crowd of like movers do. Whether
// two are shared is a matter of chance, so no result may depend on it.
#pragma once

#include <stddef.h>

enum { INTERNER_SLOTS = 128 };

// Remembers the latest values, by their hashes. A zeroed one is empty.
typedef struct {
    const void *recent[INTERNER_SLOTS];
} Interner;

// A reference to a copy of the value. All the values of one interner have one size, which is a
// multiple of eight.
const void *interner_get(Interner *interner, const void *value, size_t size);
void interner_free(Interner *interner);

// Both take NULL.
const void *interned_retain(const void *value);
void interned_release(const void *value);

// Gives up a reference for one to a copy that nothing else has, and that may be changed.
void *interned_own(const void *value, size_t size);
