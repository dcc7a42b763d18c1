// A mover's `shape` in JSON: one part, or a list of them.
#pragma once

#include "proto/schema/fields.h"

// The latest few shapes that were read, so that movers of one kind share theirs. Zero it first.
typedef struct {
    Compound *shapes[16];
    uint32_t next;
} ShapeCache;

void shape_cache_free(ShapeCache *cache);

// Returns a shape that is borrowed from the cache, and lasts until another is read. NULL if it is
// bad.
Compound *compound_read(json_t *value, ShapeCache *cache, Error *error);

// About its centre of mass, and scaled to this radius.
json_t *compound_describe(const Compound *shape, double radius);

extern const Schema part_schema;
