// The files in this folder are compiled twice: with Lanes as eight floats in an AVX2 register, and
// with Lanes as one float. Both do the same IEEE operations in the same order, so their results
// agree to the bit. The arithmetic operators work on either type.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "physics/batch.h"
#include "physics/grid.h"

#define INLINE static inline __attribute__((always_inline))

#ifdef JOSTLE_AVX2
#include <immintrin.h>
typedef __m256 Lanes;
#else
typedef float Lanes;
#endif

typedef struct {
    Lanes x, y;
} VecLanes;

typedef struct {
    Lanes x, y, rim, inverse_mass;
} BodyLanes;

#ifdef JOSTLE_AVX2

#define KERNEL(name) name##_avx2

enum { LANES = 8 };

typedef __m256 Mask;

INLINE Lanes lanes_of(float value) {
    return _mm256_set1_ps(value);
}

INLINE Lanes lanes_load(const float *from) {
    return _mm256_loadu_ps(from);
}

INLINE void lanes_store(float *to, Lanes value) {
    _mm256_storeu_ps(to, value);
}

INLINE Lanes lanes_min(Lanes a, Lanes b) {
    return _mm256_min_ps(a, b);
}

INLINE Lanes lanes_max(Lanes a, Lanes b) {
    return _mm256_max_ps(a, b);
}

INLINE Lanes lanes_sqrt(Lanes value) {
    return _mm256_sqrt_ps(value);
}

INLINE Mask lanes_above(Lanes a, Lanes b) {
    return _mm256_cmp_ps(a, b, _CMP_GT_OQ);
}

INLINE Lanes lanes_pick(Mask mask, Lanes yes, Lanes no) {
    return _mm256_blendv_ps(no, yes, mask);
}

INLINE uint32_t mask_bits(Mask mask) {
    return (uint32_t)_mm256_movemask_ps(mask);
}

// Transposes the 4 × 4 block in each half of four registers.
INLINE BodyLanes transpose(Lanes a, Lanes b, Lanes c, Lanes d) {
    Lanes low_ab = _mm256_unpacklo_ps(a, b), high_ab = _mm256_unpackhi_ps(a, b);
    Lanes low_cd = _mm256_unpacklo_ps(c, d), high_cd = _mm256_unpackhi_ps(c, d);
    return (BodyLanes){
        _mm256_shuffle_ps(low_ab, low_cd, 0x44), _mm256_shuffle_ps(low_ab, low_cd, 0xee),
        _mm256_shuffle_ps(high_ab, high_cd, 0x44), _mm256_shuffle_ps(high_ab, high_cd, 0xee)};
}

INLINE BodyLanes bodies_gather(const SolverBody *all, const uint32_t *at) {
    return transpose(_mm256_loadu2_m128(&all[at[4]].x, &all[at[0]].x),
                     _mm256_loadu2_m128(&all[at[5]].x, &all[at[1]].x),
                     _mm256_loadu2_m128(&all[at[6]].x, &all[at[2]].x),
                     _mm256_loadu2_m128(&all[at[7]].x, &all[at[3]].x));
}

INLINE void bodies_scatter(SolverBody *all, const uint32_t *at, BodyLanes motions) {
    BodyLanes rows = transpose(motions.x, motions.y, motions.rim, motions.inverse_mass);
    _mm256_storeu2_m128(&all[at[4]].x, &all[at[0]].x, rows.x);
    _mm256_storeu2_m128(&all[at[5]].x, &all[at[1]].x, rows.y);
    _mm256_storeu2_m128(&all[at[6]].x, &all[at[2]].x, rows.rim);
    _mm256_storeu2_m128(&all[at[7]].x, &all[at[3]].x, rows.inverse_mass);
}

INLINE __m128 two_displacements(const Displacement *first, const Displacement *second) {
    return _mm_loadh_pi(_mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)first)),
                        (const __m64 *)second);
}

INLINE VecLanes displacements_gather(const Displacement *all, const uint32_t *at) {
    Lanes even = _mm256_set_m128(two_displacements(&all[at[4]], &all[at[5]]),
                                 two_displacements(&all[at[0]], &all[at[1]]));
    Lanes odd = _mm256_set_m128(two_displacements(&all[at[6]], &all[at[7]]),
                                two_displacements(&all[at[2]], &all[at[3]]));
    return (VecLanes){_mm256_shuffle_ps(even, odd, 0x88), _mm256_shuffle_ps(even, odd, 0xdd)};
}

INLINE void displacements_store(Displacement *to, VecLanes displacements) {
    Lanes low = _mm256_unpacklo_ps(displacements.x, displacements.y),
          high = _mm256_unpackhi_ps(displacements.x, displacements.y);
    _mm256_storeu2_m128(&to[4].x, &to[0].x, low);
    _mm256_storeu2_m128(&to[6].x, &to[2].x, high);
}

// For each 8-bit mask, the positions of its set bits, four bits each, lowest first.
#define PLACE(mask, bit)                                                                           \
    (((mask) >> (bit)&1U) * (bit) << 4 * __builtin_popcount((mask) & ((1U << (bit)) - 1)))
#define PLACES_1(m)                                                                                \
    PLACE(m, 1) | PLACE(m, 2) | PLACE(m, 3) | PLACE(m, 4) | PLACE(m, 5) | PLACE(m, 6) | PLACE(m, 7)
#define PLACES_4(m) PLACES_1(m), PLACES_1((m) + 1), PLACES_1((m) + 2), PLACES_1((m) + 3)
#define PLACES_16(m) PLACES_4(m), PLACES_4((m) + 4), PLACES_4((m) + 8), PLACES_4((m) + 12)
#define PLACES_64(m) PLACES_16(m), PLACES_16((m) + 16), PLACES_16((m) + 32), PLACES_16((m) + 48)
static const uint32_t set_bit_places[256] = {PLACES_64(0U), PLACES_64(64U), PLACES_64(128U),
                                             PLACES_64(192U)};

// Writes `a` paired with each of the eight items whose bit is set, and returns how many. It may
// write eight pairs regardless, which spares a branch that would often be mispredicted.
INLINE uint32_t pairs_store(Pair *to, uint32_t a, const uint32_t *items, uint32_t bits) {
    __m256i places = _mm256_srlv_epi32(_mm256_set1_epi32((int)set_bit_places[bits]),
                                       _mm256_setr_epi32(0, 4, 16, 20, 8, 12, 24, 28));
    __m256i chosen =
        _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const __m256i *)items), places);
    _mm256_storeu_si256((__m256i *)to, _mm256_unpacklo_epi32(_mm256_set1_epi32((int)a), chosen));
    _mm256_storeu_si256((__m256i *)(to + 4),
                        _mm256_unpackhi_epi32(_mm256_set1_epi32((int)a), chosen));
    return (uint32_t)__builtin_popcount(bits);
}

#else

#define KERNEL(name) name##_scalar

enum { LANES = 1 };

typedef bool Mask;

INLINE Lanes lanes_of(float value) {
    return value;
}

INLINE Lanes lanes_load(const float *from) {
    return *from;
}

INLINE void lanes_store(float *to, Lanes value) {
    *to = value;
}

INLINE Lanes lanes_min(Lanes a, Lanes b) {
    return a < b ? a : b;
}

INLINE Lanes lanes_max(Lanes a, Lanes b) {
    return a > b ? a : b;
}

INLINE Lanes lanes_sqrt(Lanes value) {
    return sqrtf(value);
}

INLINE Mask lanes_above(Lanes a, Lanes b) {
    return a > b;
}

INLINE Lanes lanes_pick(Mask mask, Lanes yes, Lanes no) {
    return mask ? yes : no;
}

INLINE uint32_t mask_bits(Mask mask) {
    return mask;
}

INLINE BodyLanes bodies_gather(const SolverBody *all, const uint32_t *at) {
    SolverBody motion = all[*at];
    return (BodyLanes){motion.x, motion.y, motion.rim, motion.inverse_mass};
}

INLINE void bodies_scatter(SolverBody *all, const uint32_t *at, BodyLanes motions) {
    all[*at] = (SolverBody){motions.x, motions.y, motions.rim, motions.inverse_mass};
}

INLINE VecLanes displacements_gather(const Displacement *all, const uint32_t *at) {
    return (VecLanes){all[*at].x, all[*at].y};
}

INLINE void displacements_store(Displacement *to, VecLanes displacements) {
    *to = (Displacement){displacements.x, displacements.y};
}

INLINE uint32_t pairs_store(Pair *to, uint32_t a, const uint32_t *items, uint32_t bits) {
    uint32_t count = 0;
    for (; bits; bits &= bits - 1)
        to[count++] = (Pair){a, items[__builtin_ctz(bits)]};
    return count;
}

#endif
