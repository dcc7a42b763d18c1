// Short vectors that fill one register on every processor, for the loops that take one mover at a
// time. Each element gets the same IEEE operation that it would get alone.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

typedef double PackedVec __attribute__((vector_size(16), aligned(8)));
typedef float Quad __attribute__((vector_size(16), aligned(4)));
typedef int32_t QuadMask __attribute__((vector_size(16)));

static inline PackedVec packed_load(const Vec *from) {
    PackedVec v;
    __builtin_memcpy(&v, from, sizeof v);
    return v;
}

// Whether it lies in the box from the origin to `size`: only there has no product a minus sign.
static inline bool packed_is_within(PackedVec v, const Vec *size) {
    v *= packed_load(size) - v;
    return v[0] >= 0 && v[1] >= 0;
}

static inline double packed_length2(PackedVec v) {
    v *= v;
    return v[0] + v[1];
}

static inline Quad quad_load(const void *from) {
    Quad quad;
    __builtin_memcpy(&quad, from, sizeof quad);
    return quad;
}

static inline void quad_store(void *to, Quad quad) {
    __builtin_memcpy(to, &quad, sizeof quad);
}

// Its first two.
static inline PackedVec quad_widen(Quad quad) {
    return (PackedVec){quad[0], quad[1]};
}

static inline Quad quad_of(PackedVec v, float third, float fourth) {
    typedef float Half __attribute__((vector_size(8)));
    Half half = __builtin_convertvector(v, Half);
    return (Quad){half[0], half[1], third, fourth};
}
