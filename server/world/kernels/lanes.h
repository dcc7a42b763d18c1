// The files in this folder are compiled twice: with Lanes as eight floats in an AVX2 register, and
// with Lanes as one float. Both do the same IEEE operations in the same order, so their results
// agree to the bit. The arithmetic operators work on either type.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "server/world/batch.h"

#define INLINE static inline __attribute__((always_inline))

#ifdef JOSTLE_AVX2
#include <immintrin.h>
typedef __m256 Lanes;
#else
typedef float Lanes;
#endif

typedef struct { Lanes x, y; } VecLanes;
typedef struct { Lanes x, y, rim, inverse_mass; } MotionLanes;

#ifdef JOSTLE_AVX2

#define KERNEL(name) name##_avx2
enum { LANES = 8 };
typedef __m256 Mask;

INLINE Lanes lanes_of(float value) { return _mm256_set1_ps(value); }
INLINE Lanes lanes_load(const float *from) { return _mm256_loadu_ps(from); }
INLINE void lanes_store(float *to, Lanes value) { _mm256_storeu_ps(to, value); }
INLINE Lanes lanes_min(Lanes a, Lanes b) { return _mm256_min_ps(a, b); }
INLINE Lanes lanes_max(Lanes a, Lanes b) { return _mm256_max_ps(a, b); }
INLINE Lanes lanes_sqrt(Lanes value) { return _mm256_sqrt_ps(value); }
INLINE Mask lanes_above(Lanes a, Lanes b) { return _mm256_cmp_ps(a, b, _CMP_GT_OQ); }
INLINE Lanes lanes_pick(Mask mask, Lanes yes, Lanes no) { return _mm256_blendv_ps(no, yes, mask); }
INLINE uint32_t mask_bits(Mask mask) { return (uint32_t)_mm256_movemask_ps(mask); }

// Transposes the 4 × 4 block in each half of four registers.
INLINE MotionLanes transpose(Lanes a, Lanes b, Lanes c, Lanes d) {
    Lanes low_ab = _mm256_unpacklo_ps(a, b), high_ab = _mm256_unpackhi_ps(a, b);
    Lanes low_cd = _mm256_unpacklo_ps(c, d), high_cd = _mm256_unpackhi_ps(c, d);
    return (MotionLanes){_mm256_shuffle_ps(low_ab, low_cd, 0x44), _mm256_shuffle_ps(low_ab, low_cd, 0xee),
                         _mm256_shuffle_ps(high_ab, high_cd, 0x44), _mm256_shuffle_ps(high_ab, high_cd, 0xee)};
}

INLINE MotionLanes motions_gather(const Motion *all, const uint32_t *at) {
    return transpose(_mm256_loadu2_m128(&all[at[4]].x, &all[at[0]].x), _mm256_loadu2_m128(&all[at[5]].x, &all[at[1]].x),
                     _mm256_loadu2_m128(&all[at[6]].x, &all[at[2]].x), _mm256_loadu2_m128(&all[at[7]].x, &all[at[3]].x));
}

INLINE void motions_scatter(Motion *all, const uint32_t *at, MotionLanes motions) {
    MotionLanes rows = transpose(motions.x, motions.y, motions.rim, motions.inverse_mass);
    _mm256_storeu2_m128(&all[at[4]].x, &all[at[0]].x, rows.x);
    _mm256_storeu2_m128(&all[at[5]].x, &all[at[1]].x, rows.y);
    _mm256_storeu2_m128(&all[at[6]].x, &all[at[2]].x, rows.rim);
    _mm256_storeu2_m128(&all[at[7]].x, &all[at[3]].x, rows.inverse_mass);
}

INLINE __m128 two_shifts(const Shift *first, const Shift *second) {
    return _mm_loadh_pi(_mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)first)), (const __m64 *)second);
}

INLINE VecLanes shifts_gather(const Shift *all, const uint32_t *at) {
    Lanes even = _mm256_set_m128(two_shifts(&all[at[4]], &all[at[5]]), two_shifts(&all[at[0]], &all[at[1]]));
    Lanes odd = _mm256_set_m128(two_shifts(&all[at[6]], &all[at[7]]), two_shifts(&all[at[2]], &all[at[3]]));
    return (VecLanes){_mm256_shuffle_ps(even, odd, 0x88), _mm256_shuffle_ps(even, odd, 0xdd)};
}

INLINE void shifts_store(Shift *to, VecLanes shifts) {
    Lanes low = _mm256_unpacklo_ps(shifts.x, shifts.y), high = _mm256_unpackhi_ps(shifts.x, shifts.y);
    _mm256_storeu2_m128(&to[4].x, &to[0].x, low);
    _mm256_storeu2_m128(&to[6].x, &to[2].x, high);
}

#else

#define KERNEL(name) name##_scalar
enum { LANES = 1 };
typedef bool Mask;

INLINE Lanes lanes_of(float value) { return value; }
INLINE Lanes lanes_load(const float *from) { return *from; }
INLINE void lanes_store(float *to, Lanes value) { *to = value; }
INLINE Lanes lanes_min(Lanes a, Lanes b) { return a < b ? a : b; }
INLINE Lanes lanes_max(Lanes a, Lanes b) { return a > b ? a : b; }
INLINE Lanes lanes_sqrt(Lanes value) { return sqrtf(value); }
INLINE Mask lanes_above(Lanes a, Lanes b) { return a > b; }
INLINE Lanes lanes_pick(Mask mask, Lanes yes, Lanes no) { return mask ? yes : no; }
INLINE uint32_t mask_bits(Mask mask) { return mask; }

INLINE MotionLanes motions_gather(const Motion *all, const uint32_t *at) {
    Motion motion = all[*at];
    return (MotionLanes){motion.x, motion.y, motion.rim, motion.inverse_mass};
}

INLINE void motions_scatter(Motion *all, const uint32_t *at, MotionLanes motions) {
    all[*at] = (Motion){motions.x, motions.y, motions.rim, motions.inverse_mass};
}

INLINE VecLanes shifts_gather(const Shift *all, const uint32_t *at) { return (VecLanes){all[*at].x, all[*at].y}; }
INLINE void shifts_store(Shift *to, VecLanes shifts) { *to = (Shift){shifts.x, shifts.y}; }

#endif
