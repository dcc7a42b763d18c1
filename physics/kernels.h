// The inner loops of the step, as one build of the folder kernels/ gives them.
#pragma once

#include "physics/batch.h"
#include "physics/grid.h"
#include "physics/hull.h"
#include "physics/joint_batch.h"

typedef struct {
    const char *name;
    const SearchKernels *search;
    const SolveKernels *solve;
    const RigidKernels *rigid;
    const JointKernels *joint;
    CollideHulls *collide;
} Kernels;

extern const Kernels kernels_portable, kernels_avx2;
