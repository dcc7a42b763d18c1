// The files in this folder are compiled twice: with Lanes as eight floats in an AVX2 register, and
// as four in whatever the processor has, which is SSE2, NEON or WebAssembly's SIMD. Each lane does
// the same IEEE operations in the same order, so the results agree to the bit. The arithmetic
// operators and the comparisons work on either type, and the bitwise ones on a Mask.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/inline.h"
#include "physics/kernels.h"

#ifdef JOSTLE_AVX2
#define KERNEL(name) name##_avx2
#define KERNEL_NAME "avx2"
#define LANES 8
#else
#define KERNEL(name) name##_portable
#define KERNEL_NAME "scalar" // clients know it by this name
#define LANES 4
#endif

typedef float Lanes __attribute__((vector_size(4 * LANES)));
typedef int32_t Mask __attribute__((vector_size(4 * LANES)));
typedef float LooseLanes __attribute__((vector_size(4 * LANES), aligned(4)));
typedef int32_t AnyLanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

typedef struct {
    Lanes x, y;
} VecLanes;

// Four floats that lie together in memory, from a different place for each lane.
typedef struct {
    Lanes first, second, third, fourth;
} QuadLanes;

INLINE Lanes lanes_load(const float *from) {
    return *(const LooseLanes *)from;
}

INLINE void lanes_store(float *to, Lanes value) {
    *(LooseLanes *)to = value;
}

// The same for bits that are not all floats.
INLINE Lanes bits_load(const void *from) {
    return (Lanes) * (const AnyLanes *)from;
}

INLINE void bits_store(void *to, Lanes value) {
    *(AnyLanes *)to = (Mask)value;
}

#ifdef JOSTLE_AVX2
#include <immintrin.h>

INLINE Lanes lanes_of(float value) {
    return _mm256_set1_ps(value);
}

INLINE Lanes lanes_pick(Mask mask, Lanes yes, Lanes no) {
    return _mm256_blendv_ps(no, yes, (Lanes)mask);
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

INLINE uint32_t mask_bits(Mask mask) {
    return (uint32_t)_mm256_movemask_ps((Lanes)mask);
}

// Transposes the 4 × 4 block in each half of four registers.
INLINE QuadLanes transpose(Lanes a, Lanes b, Lanes c, Lanes d) {
    Lanes low_ab = _mm256_unpacklo_ps(a, b), high_ab = _mm256_unpackhi_ps(a, b);
    Lanes low_cd = _mm256_unpacklo_ps(c, d), high_cd = _mm256_unpackhi_ps(c, d);
    return (QuadLanes){
        _mm256_shuffle_ps(low_ab, low_cd, 0x44), _mm256_shuffle_ps(low_ab, low_cd, 0xee),
        _mm256_shuffle_ps(high_ab, high_cd, 0x44), _mm256_shuffle_ps(high_ab, high_cd, 0xee)};
}

// A row of `transpose`: the quads of lane `row`, and of the lane four further on.
#define ROW_LOAD(PLACE, row) _mm256_loadu2_m128(PLACE((row) + 4), PLACE(row))
#define ROW_STORE(PLACE, row, value) _mm256_storeu2_m128(PLACE((row) + 4), PLACE(row), value)

// Lanes can also be whole Quads side by side, here from two that lie `stride` bytes apart.
INLINE Lanes quads_load(const Quad *first, size_t stride) {
    return _mm256_loadu2_m128((const float *)((const char *)first + stride), (const float *)first);
}

INLINE void quads_store(Quad *first, size_t stride, Lanes value) {
    _mm256_storeu2_m128((float *)((char *)first + stride), (float *)first, value);
}

#define EACH_QUAD(a, b, c, d)                                                                      \
    { a, b, c, d, a, b, c, d }
#define QUADS_SHUFFLE(v, a, b, c, d) _mm256_permute_ps(v, _MM_SHUFFLE(d, c, b, a))

INLINE Mask mask_of_bits(uint32_t bits) {
    return ((int32_t)bits & (Mask){1, 2, 4, 8, 16, 32, 64, 128}) != 0;
}

// The bits of the pairs' `a` and `b`.
INLINE VecLanes pairs_load(const Pair *pairs) {
    const float *from = (const float *)pairs;
    Lanes even = _mm256_loadu2_m128(from + 8, from), odd = _mm256_loadu2_m128(from + 12, from + 4);
    return (VecLanes){_mm256_shuffle_ps(even, odd, 0x88), _mm256_shuffle_ps(even, odd, 0xdd)};
}

INLINE __m128 two_vectors(const FloatVec *first, const FloatVec *second) {
    return _mm_loadh_pi(_mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)first)),
                        (const __m64 *)second);
}

INLINE VecLanes vectors_gather(const FloatVec *all, const uint32_t *at) {
    Lanes even =
        _mm256_set_m128(two_vectors(&all[body_at_offset(at[4])], &all[body_at_offset(at[5])]),
                        two_vectors(&all[body_at_offset(at[0])], &all[body_at_offset(at[1])]));
    Lanes odd =
        _mm256_set_m128(two_vectors(&all[body_at_offset(at[6])], &all[body_at_offset(at[7])]),
                        two_vectors(&all[body_at_offset(at[2])], &all[body_at_offset(at[3])]));
    return (VecLanes){_mm256_shuffle_ps(even, odd, 0x88), _mm256_shuffle_ps(even, odd, 0xdd)};
}

// For each 8-bit mask, the positions of its set bits, four bits each, lowest first.
#define SET_BIT(mask, bit)                                                                         \
    (((mask) >> (bit)&1U) * (bit) << 4 * __builtin_popcount((mask) & ((1U << (bit)) - 1)))
#define PLACES_1(m)                                                                                \
    SET_BIT(m, 1) | SET_BIT(m, 2) | SET_BIT(m, 3) | SET_BIT(m, 4) | SET_BIT(m, 5) |                \
        SET_BIT(m, 6) | SET_BIT(m, 7)
#define PLACES_4(m) PLACES_1(m), PLACES_1((m) + 1), PLACES_1((m) + 2), PLACES_1((m) + 3)
#define PLACES_16(m) PLACES_4(m), PLACES_4((m) + 4), PLACES_4((m) + 8), PLACES_4((m) + 12)
#define PLACES_64(m) PLACES_16(m), PLACES_16((m) + 16), PLACES_16((m) + 32), PLACES_16((m) + 48)
static const uint32_t set_bit_places[256] = {PLACES_64(0U), PLACES_64(64U), PLACES_64(128U),
                                             PLACES_64(192U)};

// Writes `a` paired with each of the eight items whose bit is set, and returns how many. It may
// write four pairs regardless, which spares a branch that would often be mispredicted.
INLINE uint32_t pairs_store(Pair *to, uint32_t a, const uint32_t *items, uint32_t bits) {
    __m256i places = _mm256_srlv_epi32(_mm256_set1_epi32((int)set_bit_places[bits]),
                                       _mm256_setr_epi32(0, 4, 16, 20, 8, 12, 24, 28));
    __m256i chosen =
        _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const __m256i *)items), places);
    _mm256_storeu_si256((__m256i *)to, _mm256_unpacklo_epi32(_mm256_set1_epi32((int)a), chosen));
    uint32_t count = (uint32_t)__builtin_popcount(bits);
    if (__builtin_expect(count > 4, false))
        _mm256_storeu_si256((__m256i *)(to + 4),
                            _mm256_unpackhi_epi32(_mm256_set1_epi32((int)a), chosen));
    return count;
}

#else

INLINE Lanes lanes_of(float value) {
    return (Lanes){value, value, value, value};
}

INLINE Lanes lanes_pick(Mask mask, Lanes yes, Lanes no) {
    return (Lanes)((mask & (Mask)yes) | (~mask & (Mask)no));
}

INLINE Lanes lanes_min(Lanes a, Lanes b) {
    return lanes_pick(a < b, a, b);
}

INLINE Lanes lanes_max(Lanes a, Lanes b) {
    return lanes_pick(a > b, a, b);
}

INLINE Lanes lanes_sqrt(Lanes value) {
    return (Lanes){sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3])};
}

INLINE uint32_t mask_bits(Mask mask) {
#ifdef __wasm_simd128__
    return (uint32_t)__builtin_wasm_bitmask_i32x4(mask);
#else
    mask &= (Mask){1, 2, 4, 8};
    return (uint32_t)(mask[0] | mask[1] | mask[2] | mask[3]);
#endif
}

// Compilers turn these into shuffles.
INLINE QuadLanes transpose(Lanes a, Lanes b, Lanes c, Lanes d) {
    Lanes low_ab = {a[0], b[0], a[1], b[1]}, high_ab = {a[2], b[2], a[3], b[3]};
    Lanes low_cd = {c[0], d[0], c[1], d[1]}, high_cd = {c[2], d[2], c[3], d[3]};
    return (QuadLanes){{low_ab[0], low_ab[1], low_cd[0], low_cd[1]},
                       {low_ab[2], low_ab[3], low_cd[2], low_cd[3]},
                       {high_ab[0], high_ab[1], high_cd[0], high_cd[1]},
                       {high_ab[2], high_ab[3], high_cd[2], high_cd[3]}};
}

#define ROW_LOAD(PLACE, row) bits_load(PLACE(row))
#define ROW_STORE(PLACE, row, value) bits_store(PLACE(row), value)

INLINE Lanes quads_load(const Quad *first, UNUSED size_t stride) {
    return *first;
}

INLINE void quads_store(Quad *first, UNUSED size_t stride, Lanes value) {
    *first = value;
}

#define EACH_QUAD(a, b, c, d)                                                                      \
    { a, b, c, d }
#define QUADS_SHUFFLE(v, a, b, c, d) ((Lanes){(v)[a], (v)[b], (v)[c], (v)[d]})

INLINE Mask mask_of_bits(uint32_t bits) {
    return ((int32_t)bits & (Mask){1, 2, 4, 8}) != 0;
}

INLINE VecLanes pairs_load(const Pair *pairs) {
    Lanes low = bits_load(pairs), high = bits_load(pairs + 2);
    return (VecLanes){{low[0], low[2], high[0], high[2]}, {low[1], low[3], high[1], high[3]}};
}

INLINE VecLanes vectors_gather(const FloatVec *all, const uint32_t *at) {
    return (VecLanes){{all[body_at_offset(at[0])].x, all[body_at_offset(at[1])].x,
                       all[body_at_offset(at[2])].x, all[body_at_offset(at[3])].x},
                      {all[body_at_offset(at[0])].y, all[body_at_offset(at[1])].y,
                       all[body_at_offset(at[2])].y, all[body_at_offset(at[3])].y}};
}

INLINE uint32_t pairs_store(Pair *to, uint32_t a, const uint32_t *items, uint32_t bits) {
    uint32_t count = 0;
    for (; bits; bits &= bits - 1)
        to[count++] = (Pair){a, items[__builtin_ctz(bits)]};
    return count;
}

#endif

// `PLACE(lane)` is the address of a lane's four floats.
#define QUADS_GATHER(PLACE)                                                                        \
    transpose(ROW_LOAD(PLACE, 0), ROW_LOAD(PLACE, 1), ROW_LOAD(PLACE, 2), ROW_LOAD(PLACE, 3))

#define QUADS_SCATTER(PLACE, quads)                                                                \
    do {                                                                                           \
        QuadLanes rows = transpose((quads).first, (quads).second, (quads).third, (quads).fourth);  \
        ROW_STORE(PLACE, 0, rows.first);                                                           \
        ROW_STORE(PLACE, 1, rows.second);                                                          \
        ROW_STORE(PLACE, 2, rows.third);                                                           \
        ROW_STORE(PLACE, 3, rows.fourth);                                                          \
    } while (0)

typedef double WideQuad __attribute__((vector_size(32), aligned(8), may_alias));

// Four doubles, as floats.
INLINE void quad_narrow(float to[4], const void *from) {
    *(Quad *)to = __builtin_convertvector(*(const WideQuad *)from, Quad);
}

// The same, less four others.
INLINE void quad_of_difference(float to[4], const void *minuend, const void *subtrahend) {
    *(Quad *)to =
        __builtin_convertvector(*(const WideQuad *)minuend - *(const WideQuad *)subtrahend, Quad);
}

INLINE Lanes lanes_abs(Lanes value) {
    return (Lanes)((Mask)value & INT32_MAX);
}

// Zero where the mask is clear.
INLINE Lanes lanes_keep(Mask mask, Lanes value) {
    return (Lanes)(mask & (Mask)value);
}
