// What the kernels share: walking through batches, and a little arithmetic on lanes.
#pragma once

#include <stddef.h>

#include "physics/kernels/lanes.h"

extern const SearchKernels KERNEL(search);
extern const BodyKernels KERNEL(bodies);
extern const SolveKernels KERNEL(solve);
extern const RigidKernels KERNEL(rigid);
extern const JointKernels KERNEL(joint);
Enclose KERNEL(enclose);
SortPairs KERNEL(sort_pairs);
DropKept KERNEL(drop_kept);
ReviewKept KERNEL(review_kept);
CacheImpulses KERNEL(cache_impulses);
Cull KERNEL(cull);
Collide KERNEL(collide);
Assess KERNEL(assess);
ManifoldPass KERNEL(recall);
Remember KERNEL(remember);

#define EACH_LANE(batch, batches, count)                                                           \
    for (__typeof__(*(batches)) *batch = (batches); batch < (batches) + (count); batch++)          \
        for (uint32_t lane = 0; lane < BATCH_WIDTH; lane += LANES)

#define GET(column) lanes_load((column) + lane)
#define PUT(column, value) lanes_store((column) + lane, value)

// For the two columns `name`_x and `name`_y.
#define GET_VEC(name) ((VecLanes){GET(name##_x), GET(name##_y)})
#define PUT_VEC(name, value) vec_store(name##_x + lane, name##_y + lane, value)

// Keeps divisions by a speed or a mass finite, without a branch.
#define TINY lanes_of(1e-15F)

#define ROW(i) (rows + (lane + (i)) * width + 4 * quad)

// Turns the first so many quads of a batch's rows into its first columns.
INLINE void rows_to_columns(Column *columns, size_t width, size_t quads) {
    enum { MAX_QUADS = 7 };

    const float *rows = (const float *)columns;
    QuadLanes read[MAX_QUADS][BATCH_WIDTH / LANES];
    for (size_t quad = 0; quad < quads; quad++)
        for (size_t lane = 0; lane < BATCH_WIDTH; lane += LANES)
            read[quad][lane / LANES] = QUADS_GATHER(ROW);
    for (size_t quad = 0; quad < quads; quad++) {
        for (size_t lane = 0; lane < BATCH_WIDTH; lane += LANES) {
            bits_store(columns[4 * quad] + lane, read[quad][lane / LANES].first);
            bits_store(columns[4 * quad + 1] + lane, read[quad][lane / LANES].second);
            bits_store(columns[4 * quad + 2] + lane, read[quad][lane / LANES].third);
            bits_store(columns[4 * quad + 3] + lane, read[quad][lane / LANES].fourth);
        }
    }
}

#undef ROW
#define BATCH_TO_COLUMNS(batch, Row)                                                               \
    rows_to_columns((batch)->columns, COUNT_OF((batch)->columns),                                  \
                    offsetof(Row, b) / sizeof(Quad) + 1)

INLINE Lanes lanes_significant(Lanes value) {
    return lanes_keep(lanes_abs(value) > NEGLIGIBLE, value);
}

INLINE Lanes length_of(Lanes x, Lanes y) {
    return lanes_sqrt(x * x + y * y);
}

// Holds a value between −limit and limit.
INLINE Lanes within(Lanes value, Lanes limit) {
    return lanes_min(lanes_max(value, -limit), limit);
}

// Vectors

INLINE void vec_store(float *x, float *y, VecLanes v) {
    lanes_store(x, v.x);
    lanes_store(y, v.y);
}

INLINE VecLanes sum(VecLanes a, VecLanes b) {
    return (VecLanes){a.x + b.x, a.y + b.y};
}

INLINE VecLanes difference(VecLanes a, VecLanes b) {
    return (VecLanes){a.x - b.x, a.y - b.y};
}

INLINE VecLanes scaled(VecLanes v, Lanes factor) {
    return (VecLanes){v.x * factor, v.y * factor};
}

INLINE VecLanes reversed(VecLanes v) {
    return (VecLanes){-v.x, -v.y};
}

INLINE VecLanes left_of(VecLanes v) {
    return (VecLanes){-v.y, v.x};
}

INLINE Lanes dot(VecLanes a, VecLanes b) {
    return a.x * b.x + a.y * b.y;
}

INLINE Lanes cross(VecLanes a, VecLanes b) {
    return a.x * b.y - a.y * b.x;
}

// A rotation is its cosine and its sine.
INLINE VecLanes rotated(VecLanes rotation, VecLanes v) {
    return (VecLanes){rotation.x * v.x - rotation.y * v.y, rotation.y * v.x + rotation.x * v.y};
}

INLINE VecLanes unrotated(VecLanes rotation, VecLanes v) {
    return (VecLanes){dot(rotation, v), cross(rotation, v)};
}

INLINE VecLanes vec_pick(Mask mask, VecLanes yes, VecLanes no) {
    return (VecLanes){lanes_pick(mask, yes.x, no.x), lanes_pick(mask, yes.y, no.y)};
}

// A small turn, as its sine and its cosine less 1. Cayley's form keeps lengths at any angle.
typedef struct {
    Lanes sin, cos_less_1;
} Turn;

INLINE Turn turn_of(Lanes angle) {
    Lanes half = angle * 0.5F, sine = angle / (1.0F + half * half);
    return (Turn){sine, -sine * half};
}

// What a turn adds to a vector. Working with the change keeps the bits that a difference would
// lose.
INLINE VecLanes turn_change(Turn turn, VecLanes v) {
    return (VecLanes){turn.cos_less_1 * v.x - turn.sin * v.y,
                      turn.cos_less_1 * v.y + turn.sin * v.x};
}

// Bodies

typedef struct {
    Lanes x, y, rim, inverse_mass;
} BodyLanes;

#define MOTION(lane) ((float *)((char *)all + at[lane]))

INLINE BodyLanes bodies_gather(const SolverBody *all, const uint32_t *at) {
    QuadLanes quads = QUADS_GATHER(MOTION);
    return (BodyLanes){quads.first, quads.second, quads.third, quads.fourth};
}

INLINE void bodies_scatter(SolverBody *all, const uint32_t *at, BodyLanes motions) {
    QuadLanes quads = {motions.x, motions.y, motions.rim, motions.inverse_mass};
    QUADS_SCATTER(MOTION, quads);
}

// Marks the bodies of the lanes in `mask`. The others mark the ground, which spares a branch.
INLINE void bodies_mark(bool *marks, const uint32_t *at, Mask mask) {
    uint32_t bodies[LANES];
    bits_store(bodies, (Lanes)(((Mask)bits_load(at) & mask) >> 4));
    static_assert(sizeof(SolverBody) == 1 << 4, "that turns offsets into indices");
    __asm__("" : "+m"(bodies)); // a load is cheaper than taking a lane out of a register
    for (int lane = 0; lane < LANES; lane++)
        marks[bodies[lane]] = true;
}

// b's velocity less a's.
INLINE VecLanes relative_velocity(const BodyLanes *a, const BodyLanes *b) {
    return (VecLanes){b->x - a->x, b->y - a->y};
}

// It acts on b, and against a.
INLINE void apply_impulse(BodyLanes *a, BodyLanes *b, Lanes impulse_x, Lanes impulse_y) {
    a->x -= impulse_x * a->inverse_mass;
    a->y -= impulse_y * a->inverse_mass;
    b->x += impulse_x * b->inverse_mass;
    b->y += impulse_y * b->inverse_mass;
}
