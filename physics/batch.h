// The solver's data, in single precision and in batches of eight. A disc's
// contact is a normal, a separation, and a curvature that says how the normal turns as the two
// sides slide.
#pragma once

#include <stdint.h>

#include "base/vec.h"

enum { BATCH_WIDTH = 8 };

typedef struct {
    float x, y; // velocity
    float rim;  // the speed of its rim about its centre: omega × radius
    float inverse_mass;
} SolverBody;

// A batch names each body by its offset in bytes, which spares the kernels a shift at every use.
static inline uint32_t body_offset(uint32_t index) {
    return index * (uint32_t)sizeof(SolverBody);
}

static inline uint32_t body_at_offset(uint32_t offset) {
    return offset / (uint32_t)sizeof(SolverBody);
}

typedef float Column[BATCH_WIDTH];

// Rates and accelerations are multiplied by the substep already.
typedef struct {
    Column force_change_x, force_change_y; // the velocity that the forces add in a substep
    Column max_speed;
    Column move_x, move_y; // so far this tick
} BodyBatch;

typedef struct {
    Column damping, drag;
    Column kinetic_limit, static_limit; // the most velocity that friction can remove in a substep
    Column floor_limit;                 // whichever of those two applies
    Column floor_impulse_x, floor_impulse_y; // in a substep, per unit of mass
    Column medium_change_x, medium_change_y; // the velocity that the medium has added this tick
} MediumBatch;

// No body that can move appears twice in one batch. Spare lanes are zero: they join body 0, the
// ground, to itself.
typedef struct {
    uint32_t a[BATCH_WIDTH], b[BATCH_WIDTH];
    uint32_t source[BATCH_WIDTH];           // its place among the slots of all the contact caches
    Column normal_x, normal_y;              // from a to b
    Column normal_impulse, tangent_impulse; // in a substep
    Column rim_inverse_mass_a, rim_inverse_mass_b; // r² / I: rim speed per unit of tangent impulse
    Column separation;
    Column curvature; // 1/m: 0 on a flat, negative inside a ring
    Column friction;
    Column total_normal_impulse; // so far this tick
} ContactBatch;

// What a lane of a ContactBatch begins with.
typedef struct {
    uint32_t source;
    FloatVec normal;
    float normal_impulse, tangent_impulse, separation, curvature, friction;
} ContactConstraint;

static inline void batch_set(ContactBatch *batch, uint32_t lane, uint32_t a, uint32_t b,
                             const ContactConstraint *constraint) {
    batch->a[lane] = body_offset(a);
    batch->b[lane] = body_offset(b);
    batch->source[lane] = constraint->source;
    batch->normal_x[lane] = constraint->normal.x;
    batch->normal_y[lane] = constraint->normal.y;
    batch->normal_impulse[lane] = constraint->normal_impulse;
    batch->tangent_impulse[lane] = constraint->tangent_impulse;
    batch->separation[lane] = constraint->separation;
    batch->curvature[lane] = constraint->curvature;
    batch->friction[lane] = constraint->friction;
}

// For the bodies that have a torque, or whose turning the medium brakes within the solver. Speeds
// are those of the rim, and are multiplied by the kick already.
typedef struct {
    Column torque_change, damping;
    Column kinetic_limit, static_limit, floor_limit, floor_impulse; // as in MediumBatch
    Column medium_change;
    Column turn; // how far the rim has gone this tick
} SpinBatch;

// A contact of two convex pieces, at one point or two. `a` is the reference body, and the normal
// turns with it. The points are on the core of b's piece, and turn with that.
//
// A lever is the cross product of a contact's arm and its direction, over the body's radius. So it
// turns the speed of the rim into that of the contact. The tangent is the same line for both
// points, so they share one row of friction.
typedef struct {
    uint32_t a[BATCH_WIDTH], b[BATCH_WIDTH];
    Column normal_x, normal_y;
    uint32_t touch[BATCH_WIDTH]; // its position in the table
    Column side;                 // 1 if the touch's own mover is a, and −1 if it is b
    Column offset_x, offset_y;   // from a's centre to b's
    Column core_x[2], core_y[2]; // from b's centre
    Column radius;               // of b's piece
    Column separation[2];        // vast for a point that is not there
    Column bend[2];              // the mean speed that curved motion adds to it over a substep
    Column curvature, friction;
    Column rebound; // the speed at which the sides part at the end of the tick, if they met; or 0
    Column inverse_radius_a, inverse_radius_b, rim_inverse_mass_a, rim_inverse_mass_b;
    Column lever_a[3], lever_b[3]; // of the two points' normals, and of the tangent
    Column impulse[3], total[3];   // the same three: in a kick, and so far this tick
    Column
        pushed; // what `solve` gave so far, which has moved the bodies even if `relax` took it back
} ManifoldBatch;

// What a lane of a ManifoldBatch begins with.
typedef struct {
    uint32_t touch;
    FloatVec normal, offset, cores[2];
    float side, radius, separations[2], curvature, friction, rebound;
} ManifoldConstraint;

static inline void manifold_batch_set(ManifoldBatch *batch, uint32_t lane, uint32_t a, uint32_t b,
                                      const ManifoldConstraint *constraint) {
    batch->a[lane] = body_offset(a);
    batch->b[lane] = body_offset(b);
    batch->normal_x[lane] = constraint->normal.x;
    batch->normal_y[lane] = constraint->normal.y;
    batch->offset_x[lane] = constraint->offset.x;
    batch->offset_y[lane] = constraint->offset.y;
    for (int i = 0; i < 2; i++) {
        batch->core_x[i][lane] = constraint->cores[i].x;
        batch->core_y[i][lane] = constraint->cores[i].y;
        batch->separation[i][lane] = constraint->separations[i];
    }
    batch->radius[lane] = constraint->radius;
    batch->curvature[lane] = constraint->curvature;
    batch->friction[lane] = constraint->friction;
    batch->rebound[lane] = constraint->rebound;
    batch->touch[lane] = constraint->touch;
    batch->side[lane] = constraint->side;
}

// Results smaller than this are dropped before they can decay into slow, denormal numbers.
#define NEGLIGIBLE 1e-12F

// A constraint as a damped spring that is stable at any step: Erin Catto's soft constraints.
typedef struct {
    float bias_rate, mass_scale, impulse_scale;
} Softness;

typedef struct {
    SolverBody *motions;
    SolverBody *displacements; // their motions in the latest move, times its length
    const struct Touch *touches;
    const FloatVec *rims; // 1 / r, and r² / I
    BodyBatch *bodies;
    MediumBatch *media; // NULL if nothing resists any body
    SpinBatch *spins;   // NULL if all are plain discs
    uint32_t body_batches;
    float substep, kick, seconds; // the last is the length of the latest move
    float recall_scale;           // from a remembered impulse to one for a kick
    float arrival; // 1 if `relax` sees the mean velocity of the last move, 0 if that at its end
    float max_push_out_speed;
    Softness softness, joint_softness;
} SolverView;

typedef void ContactPass(const SolverView *view, ContactBatch *batches, uint32_t count);

typedef struct {
    void (*integrate_velocities)(const SolverView *view);
    void (*solve_floor)(const SolverView *view); // the floor's friction
    void (*integrate_positions)(const SolverView *view);
    ContactPass *prepare;    // fills in all that a ContactConstraint does not give
    ContactPass *update;     // their normals and separations, after the bodies have moved
    ContactPass *warm_start; // applies the last substep's impulses
    ContactPass *solve;      // stops approach, and pushes overlapping bodies apart
    ContactPass *relax;      // removes the speed that pushing apart gave, and applies friction
} SolveKernels;

typedef void ManifoldPass(const SolverView *view, ManifoldBatch *batches, uint32_t count);

// The same steps, for rigid bodies.
typedef struct {
    void (*solve_floor)(const SolverView *view);
    ManifoldPass *update, *prepare, *warm_start, *solve, *relax, *bounce;
} RigidKernels;
