// The inner loops of the step, as one build of the folder kernels/ gives them.
#pragma once

#include "physics/batch.h"
#include "physics/grid.h"
#include "physics/hull.h"
#include "physics/joint_batch.h"
#include "physics/touches.h"

// Pairs go through each stage so many at a time. The memory that the next stage needs is on its way
// meanwhile, and a stage's loop is short enough for the processor to overlap its turns.
enum { CHUNK = 64 };

typedef float ChunkColumn[CHUNK];

// Pairs of movers, each in the order that its contact has. The masks have a bit for each.
typedef struct {
    uint32_t a[CHUNK], b[CHUNK];

    // Of plain discs. A usual pair is a near one that needs no more than these columns.
    uint64_t is_apart, is_near, is_usual;
    ChunkColumn normal_x, normal_y, separation, curvature, friction;
    ChunkColumn least_impulse; // it is a lasting contact if it bore this much in the last substep

    // Of those that have a rigid body, and meet unless a link says otherwise.
    uint64_t is_rigid, is_far, is_throng, are_linked, has_plain_disc;
    ChunkColumn offset_x, offset_y, clearance;
} PairChunk;

#define EACH_BIT(bit, bits)                                                                        \
    for (uint64_t left_ = (bits); left_; left_ &= left_ - 1)                                       \
        for (uint32_t bit = (uint32_t)__builtin_ctzll(left_), once_ = 1; once_; once_ = 0)

// `pairs` has valid ones after the last, up to a whole batch.
typedef void SortPairs(const World *world, const Pair *pairs, uint32_t count, PairChunk *chunk);

// Keeps the usual pairs in their caches, and sets their places there as in a ContactBatch. Returns
// those that are lasting contacts, by what they bore in the last tick.
typedef uint64_t FindLasting(World *world, const PairChunk *chunk, uint32_t sources[CHUNK]);

// The circles around all that these movers can reach in the tick, as body_reach has it. It takes
// whole batches, so both lists must have room for that, and the spare movers must exist.
typedef void Enclose(const World *world, const uint32_t *movers, uint32_t count, Circle *circles);

typedef void Collide(const HullPairs *pairs, ManifoldLanes *manifolds);

// It reads only the pairs' stances and offsets.
typedef void Assess(const HullPairs *pairs, const ManifoldLanes *manifolds, float tick,
                    bool is_busy, Assessment *assessment);

// `scale` takes an impulse from a kick to a substep. `per_impulse` makes a force of a total.
typedef void Remember(Touch *touches, const ManifoldBatch *batch, float scale, float per_impulse);

typedef struct {
    const char *name;
    const SearchKernels *search;
    Enclose *enclose;
    SortPairs *sort_pairs;
    FindLasting *find_lasting;
    Collide *collide;
    Assess *assess;
    ManifoldPass *recall;
    Remember *remember;
    const SolveKernels *solve;
    const RigidKernels *rigid;
    const JointKernels *joint;
} Kernels;

extern const Kernels kernels_portable, kernels_avx2;
