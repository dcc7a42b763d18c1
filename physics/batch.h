// The solver's data, in single precision and in batches of eight. A disc's
// contact is a normal, a separation, and a curvature that says how the normal turns as the two
// sides slide.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "physics/packed.h"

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

// What else the solver has of a body is in Quads too, whose first three are as in a SolverBody.
// Rates and accelerations are multiplied by the kick already.

// The floor's friction on a body, as the velocity that it removes in a kick.
typedef struct {
    Quad kinetic_limit, static_limit;
    Quad limit; // whichever of those two applies
    Quad impulse;
} FloorGrip;

// What a lane of a ContactBatch begins with.
typedef struct {
    FloatVec normal; // from a to b
    float separation;
    float curvature;                       // 1/m: 0 on a flat, negative inside a ring
    float normal_impulse, tangent_impulse; // in a kick
    uint32_t source;                       // where they are cached, as cache_source gives it
    float friction;
} ContactConstraint;

// No body that can move appears twice in one batch. Spare lanes are zero: they join body 0, the
// ground, to itself.
typedef struct {
    uint32_t a[BATCH_WIDTH], b[BATCH_WIDTH];
    Column normal_x, normal_y, separation, curvature, normal_impulse, tangent_impulse;
    Column normal_mass, tangent_mass;
    Column rim_inverse_mass_a, rim_inverse_mass_b; // r² / I: rim speed for a tangent impulse
    Column friction;
    Column total_normal_impulse; // so far this tick
    uint32_t source[BATCH_WIDTH];

    // Of a contact that is kept from tick to tick
    Column reach, smaller; // the sum of the radii, and the lesser of them
    Column gentle_speed;   // the most at which the two may close with no load, as in is_gentle
} ContactBatch;

// A contact of two convex pieces, at one point or two. `a` is the reference body, and the normal
// turns with it. The points are on the core of b's piece, and turn with that.
typedef struct {
    uint32_t touch; // its position in the table
    float side;     // 1 if the touch's own mover is a, and −1 if it is b
    float rebound;  // the speed at which the sides part at the end of the tick, if they met; or 0
    float radius;   // of b's piece
    float core_x[2], core_y[2]; // from b's centre
    FloatVec offset;            // from a's centre to b's
    float curvature, friction;
    FloatVec normal;
    float separation[2]; // vast for a point that is not there
} ManifoldConstraint;

// A batch is filled a lane at a time, as rows, and its first pass turns those into columns.
typedef struct {
    ManifoldConstraint constraint;
    Quad touch[2]; // its normal, places and impulses
    uint32_t a, b, unused[11];
} ManifoldRow;

// A lever is the cross product of a contact's arm and its direction, over the body's radius. So it
// turns the speed of the rim into that of the contact. The tangent is the same line for both
// points, so they share one row of friction.
typedef union {
    ManifoldRow rows[BATCH_WIDTH];
    Column columns[sizeof(ManifoldRow) / sizeof(float)];

    struct {
        uint32_t touch[BATCH_WIDTH];
        Column side, rebound, radius, core_x[2], core_y[2], offset_x, offset_y;
        Column curvature, friction, normal_x, normal_y, separation[2];
        Column impulse[3], total[3]; // as the levers: in a kick, and so far this tick
        Column bend[2];              // the mean speed that curved motion adds over a substep
        uint32_t a[BATCH_WIDTH], b[BATCH_WIDTH];
        Column lever_a[3], lever_b[3]; // of the two points' normals, and of the tangent
        Column rim_inverse_mass_a, rim_inverse_mass_b;
        Column pushed; // by `solve`, which has moved the bodies even if `relax` took it back
        Column inverse_radius_a, inverse_radius_b;
    };
} ManifoldBatch;

static_assert(sizeof(ManifoldBatch) == BATCH_WIDTH * sizeof(ManifoldRow),
              "the rows of a list of batches follow one another");

// Results smaller than this are dropped before they can decay into slow, denormal numbers.
#define NEGLIGIBLE 1e-12F

// A constraint as a damped spring that is stable at any step: Erin Catto's soft constraints.
typedef struct {
    float bias_rate, mass_scale, impulse_scale;
} Softness;

typedef struct {
    SolverBody *motions;
    SolverBody *displacements; // their motions in the latest move, times its length
    const FloatVec *rims;      // 1 / r, and r² / I
    const Quad *drives;        // what the forces add in a kick; the fourth is the most speed
    Quad *moves;               // so far this tick
    const Quad *resistances;   // damping, and then drag; NULL if the medium acts on no body
    Quad *medium_changes;      // the velocity that the medium has added this tick
    FloorGrip *grips;          // NULL if no body is on a floor
    uint32_t body_count;       // it is even
    float safe_speed;          // no body is capped while no part of its motion is faster
    bool has_drag;
    float substep, kick, seconds; // the last is the length of the latest move
    float recall_scale;           // from a remembered impulse to one for a kick
    float arrival; // 1 if `relax` sees the mean velocity of the last move, 0 if that at its end
    float max_push_out_speed;
    Softness softness, joint_softness;
} SolverView;

typedef struct {
    void (*integrate_velocities)(const SolverView *view);
    void (*solve_floor)(const SolverView *view); // the floor's friction
    void (*integrate_positions)(const SolverView *view);
} BodyKernels;

typedef void ContactPass(const SolverView *view, ContactBatch *batches, uint32_t count);

typedef struct {
    ContactPass *update;     // their normals and separations, after the bodies have moved
    ContactPass *warm_start; // applies the last substep's impulses
    ContactPass *solve;      // stops approach, and pushes overlapping bodies apart
    ContactPass *relax;      // removes the speed that pushing apart gave, and applies friction
} SolveKernels;

typedef void ManifoldPass(const SolverView *view, ManifoldBatch *batches, uint32_t count);

// The same steps, for rigid bodies.
typedef struct {
    ManifoldPass *update, *prepare, *warm_start, *solve, *relax, *bounce;
} RigidKernels;
