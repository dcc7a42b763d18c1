// The inner loops of the step, as one build of the folder kernels/ gives them.
#pragma once

#include "physics/batch.h"
#include "physics/grid.h"
#include "physics/hull.h"
#include "physics/joint_batch.h"
#include "physics/touches.h"

// Eight pairs of movers, each in the order that its contact has. The masks have a bit for each.
typedef struct {
    uint32_t a[BATCH_WIDTH], b[BATCH_WIDTH];

    // Of plain discs. A usual pair is a near one that needs no more than these columns.
    uint32_t is_apart, is_near, is_usual;
    Column normal_x, normal_y, separation, curvature, friction;
    Column least_impulse; // it is a lasting contact if it bore this much in the last substep

    // Of those that have a rigid body, and meet unless a link says otherwise.
    uint32_t is_rigid, is_far, is_throng, are_linked;
    Column offset_x, offset_y, clearance;
} PairLanes;

#define EACH_BIT(bit, bits)                                                                        \
    for (uint32_t left_ = (bits), bit; left_ && (bit = (uint32_t)__builtin_ctz(left_), true);      \
         left_ &= left_ - 1)

typedef void SortPairs(const World *world, const Pair *pairs, PairLanes *lanes);
typedef void Collide(const HullPairs *pairs, ManifoldLanes *manifolds);

// It reads only the pairs' stances and offsets.
typedef void Assess(const HullPairs *pairs, const ManifoldLanes *manifolds, float tick,
                    bool is_busy, Assessment *assessment);

// `scale` takes an impulse from a kick to a substep. `per_impulse` makes a force of a total.
typedef void Remember(Touch *touches, const ManifoldBatch *batch, float scale, float per_impulse);

typedef struct {
    const char *name;
    const SearchKernels *search;
    SortPairs *sort_pairs;
    Collide *collide;
    Assess *assess;
    ManifoldPass *recall;
    Remember *remember;
    const SolveKernels *solve;
    const RigidKernels *rigid;
    const JointKernels *joint;
} Kernels;

extern const Kernels kernels_portable, kernels_avx2;
