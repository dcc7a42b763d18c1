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

    uint64_t is_apart, is_near; // of plain discs

    // Of those that have a rigid body, and meet unless a link says otherwise.
    uint64_t is_rigid, is_far, is_throng, is_unwatched, are_linked, has_plain_disc;
    ChunkColumn offset_x, offset_y, clearance;
} PairChunk;

#define EACH_BIT(bit, bits)                                                                        \
    for (uint64_t left_ = (bits); left_; left_ &= left_ - 1)                                       \
        for (uint32_t bit = (uint32_t)__builtin_ctzll(left_), once_ = 1; once_; once_ = 0)

// `pairs` has valid ones after the last, up to a whole batch.
typedef void SortPairs(const World *world, const Pair *pairs, uint32_t count, PairChunk *chunk);

// Copies the pairs that are no kept contacts, and returns how many.
typedef uint32_t DropKept(const World *world, const Pair *pairs, uint32_t count, Pair *others);

// A bit for each lane.
typedef struct {
    uint32_t have_parted; // or have their centres too near for a float
    uint32_t may_strike;  // they close too fast for the load that they bore
} KeptFindings;

// Gives a batch of kept contacts their geometry, as it is after the solver's first half substep.
typedef KeptFindings ReviewKept(const World *world, ContactBatch *batch);

// Stores a batch's impulses in the caches, and marks the bodies on which it acted. `scale` takes an
// impulse from a kick to a substep. Returns the lanes that are to be reported.
typedef uint32_t CacheImpulses(void *caches, const ContactBatch *batch, float scale,
                               bool *acted_on);

// The circles around all that these movers can reach in the tick, as body_reach has it. It takes
// whole batches, so both lists must have room for that, and the spare movers must exist.
typedef void Enclose(const World *world, const uint32_t *movers, uint32_t count, Circle *circles);

// Sets the least that each pair of pieces can be apart. Returns the lanes that may meet in the
// tick.
typedef uint32_t Cull(const HullPairs *pairs, float gaps[BATCH_WIDTH]);

typedef void Collide(const HullPairs *pairs, ManifoldLanes *manifolds);

// It reads only the pairs' stances and offsets.
typedef void Assess(const HullPairs *pairs, const ManifoldLanes *manifolds, float tick,
                    bool is_busy, Assessment *assessment);

// As CacheImpulses. `per_impulse` makes a force of a total.
typedef uint32_t Remember(Touch *touches, const ManifoldBatch *batch, float scale,
                          float per_impulse, bool *acted_on);

typedef struct {
    const char *name;
    const SearchKernels *search;
    Enclose *enclose;
    SortPairs *sort_pairs;
    DropKept *drop_kept;
    ReviewKept *review_kept;
    CacheImpulses *cache_impulses;
    Cull *cull;
    Collide *collide;
    Assess *assess;
    ManifoldPass *recall;
    Remember *remember;
    const BodyKernels *bodies;
    const SolveKernels *solve;
    const RigidKernels *rigid;
    const JointKernels *joint;
} Kernels;

extern const Kernels kernels_portable, kernels_avx2;
