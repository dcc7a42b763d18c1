// The solver's data, in single precision and in batches of eight. It knows nothing of shapes: a
// contact is a normal, a gap, and how the normal turns as the two sides slide.
#pragma once

#include <stdint.h>

enum { BATCH_WIDTH = 8 };

typedef struct {
    float x, y; // velocity
    float rim;  // spin, as the speed of a contact's anchor about the centre
    float inverse_mass;
} Motion;

// How far a body moved in the latest substep.
typedef struct {
    float x, y;
} Shift;

typedef float Column[BATCH_WIDTH];

// Rates and accelerations are multiplied by the substep already.
typedef struct {
    Column kick_x, kick_y, max_speed;
    Column move_x, move_y; // so far this tick
} BodyBatch;

typedef struct {
    Column damping, drag;
    Column kinetic, stiction; // the most velocity that the floor takes in a substep
    Column grip_limit;        // one of those two
    Column grip_x, grip_y;    // what the floor gives in a substep
    Column taken_x, taken_y;  // what the medium has given so far this tick
} MediumBatch;

// No body that can move appears twice in one batch. Spare lanes are zero: they join body 0, the
// ground, to itself.
typedef struct {
    uint32_t a[BATCH_WIDTH], b[BATCH_WIDTH];
    Column normal_x, normal_y; // from a to b
    Column push, rub;          // normal and friction impulses in a substep
    Column turn_a, turn_b;     // rim speed gained per unit of friction impulse
    Column gap;
    Column curvature; // 1/m: 0 on a flat, negative inside a ring
    Column friction;
    Column total; // normal impulse so far this tick
} ContactBatch;

// One lane of a ContactBatch.
typedef struct {
    uint32_t a, b;
    float normal_x, normal_y, push, rub, turn_a, turn_b, gap, curvature, friction;
} Contact;

static inline void batch_set(ContactBatch *batch, uint32_t lane, const Contact *contact) {
    batch->a[lane] = contact->a;
    batch->b[lane] = contact->b;
    batch->normal_x[lane] = contact->normal_x;
    batch->normal_y[lane] = contact->normal_y;
    batch->push[lane] = contact->push;
    batch->rub[lane] = contact->rub;
    batch->turn_a[lane] = contact->turn_a;
    batch->turn_b[lane] = contact->turn_b;
    batch->gap[lane] = contact->gap;
    batch->curvature[lane] = contact->curvature;
    batch->friction[lane] = contact->friction;
    batch->total[lane] = 0;
}

// A constraint as a damped spring that is stable at any step: Erin Catto's soft constraints.
typedef struct {
    float bias_rate, mass_scale, impulse_scale;
} Softness;

typedef struct {
    Motion *motions;
    Shift *shifts;
    BodyBatch *bodies;
    MediumBatch *media; // NULL if nothing resists any body
    uint32_t body_batches;
    float substep;
    float max_parting_speed;
    Softness softness;
} SolverView;

typedef void ContactPass(const SolverView *view, ContactBatch *batches, uint32_t count);

typedef struct {
    void (*kick)(const SolverView *view);                 // forces change velocities
    void (*grip)(const SolverView *view);                 // the floor's friction
    void (*drift)(const SolverView *view, float seconds); // velocities change positions
    ContactPass *follow;                                  // updates normals and gaps after a drift
    ContactPass *warm_start;                              // applies the last substep's impulses
    ContactPass *push;                                    // stops approach, and parts overlaps
    ContactPass *relax; // follows, takes the parting speed back out, and rubs
} SolveKernels;

extern const SolveKernels solve_scalar, solve_avx2;
