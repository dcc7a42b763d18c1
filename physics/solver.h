// Solves lasting contacts together, in substeps. Only movers that have one take part.
//
// Contacts are sorted into colours, within which no two share a body. So the eight contacts of a
// batch can be solved at once, or one by one, with one result.
#pragma once

#include "physics/kernels.h"
#include "physics/world.h"

enum { COLOURS = 32, OVERFLOW_COLOUR = COLOURS - 1 };

typedef struct {
    uint32_t position : 24, colour : 8; // of its lane
} JointSource;

// Contacts of discs, all of one colour.
typedef struct {
    LIST(ContactBatch) batches;
    uint32_t lanes; // in use
} ContactLanes;

typedef struct {
    ContactLanes contacts;
    LIST(ManifoldBatch) manifolds;
    LIST(JointBatch) joints;
    uint32_t manifold_lanes;              // in use
    uint32_t open_joints[JOINT_FAMILIES]; // the latest batch of each
} Colour;

// Each colour is in the order of the grid, so like slices of them have much the same bodies. They
// are solved a slice at a time, while those are in the cache.
enum { BATCHES_A_SLICE = 128 };

typedef enum { RUN_OF_CONTACTS, RUN_OF_KEPT, RUN_OF_MANIFOLDS, RUN_OF_JOINTS } RunKind;

// A few batches that lie together in one colour.
typedef struct {
    RunKind kind;
    uint32_t count;
    void *batches;
} Run;

typedef struct {
    const Kernels *kernels;
    uint32_t substeps;
    double substep; // s. Impulses are remembered for this long a time

    // The islands that have links take shorter substeps, and kick twice in each.
    double kick; // s
    uint32_t kicks;
    bool has_drag;
    float least_max_speed;

    IndexList movers; // for each body; body 0 is the ground
    LIST(bool) acted_on;
    LIST(SolverBody) motions, displacements;
    LIST(FloatVec) rims;
    LIST(Quad) drives, moves, resistances, medium_changes; // as in SolverView
    LIST(FloorGrip) grips;
    Colour colours[COLOURS];
    LIST(Run) runs;                  // all the batches, in the order in which they are solved
    LIST(JointSource) joint_sources; // in the order of the links, which are large
} Solver;

static inline float significant(float value) {
    return fabsf(value) > NEGLIGIBLE ? value : 0;
}

static inline double significant_double(double value) {
    return fabs(value) > NEGLIGIBLE ? value : 0;
}

void solver_init(Solver *solver, const Kernels *kernels, uint32_t rate);
void solver_free(Solver *solver);

// Forgets the last bodies and contacts.
void solver_begin(Solver *solver, uint32_t most_movers, double kick, uint32_t kicks);

// Gives the movers in its contacts their paths and end velocities for the tick.
void solver_run(World *world);

// The steps of that, for substeps.c, which applies the forces and caps the speeds itself, and has
// no kept contacts.
void solver_load(World *world, bool with_forces);
SolverView solver_view(World *world);
void solver_prepare(Solver *solver, const SolverView *view);
void solver_warm_start(Solver *solver, const SolverView *view);
void solver_solve(Solver *solver, const SolverView *view);
void solver_relax(Solver *solver, const SolverView *view);
void solver_bounce(Solver *solver, const SolverView *view);
void solver_move(Solver *solver, SolverView *view);
void solver_store_contacts(World *world);
