// Links as the solver of contacts takes them: in single precision, and in batches of eight.
//
// A joint has two coordinates that are locked, and one that is free. Its limit, motor and spring
// act on the free one.
#pragma once

#include "physics/batch.h"

// Where a link keeps the force of each row. The first two are the locked ones.
enum { SLOT_LIMIT = 2, SLOT_MOTOR, SLOT_SPRING, MAX_LINK_ROWS };

typedef enum {
    JOINT_DISTANCE, // nothing is locked, and the distance is free
    JOINT_PIN,      // x and y are locked, and the angle is free
    JOINT_SLIDER,   // the way across its axis and the angle are locked, and the way along is free
    JOINT_FAMILIES
} JointFamily;

// For a limit or a strength that there is not.
#define UNBOUNDED 1e18F

typedef struct {
    uint32_t a[BATCH_WIDTH], b[BATCH_WIDTH];
    Column arm_a_x, arm_a_y, arm_b_x, arm_b_y; // from each centre to its point
    Column span_x, span_y;                     // from b's point to a's
    Column axis_x, axis_y;                     // of a slider, or along the span

    union {
        Column length; // of a JOINT_DISTANCE
        Column angle;  // of the others
    };

    Column inverse_radius_a, inverse_radius_b, rim_inverse_mass_a, rim_inverse_mass_b;
    Column impulse[MAX_LINK_ROWS];               // in a kick
    Column total_x, total_y, torque_a, torque_b; // on a, and on each, so far this tick
    Column elastic, slack;                       // as an Island's
    Column low, high, motor, strength, stiffness, damping;
    JointFamily family;
    uint32_t slots;    // a bit for each that any lane uses
    uint32_t lanes;    // in use
    uint32_t has_arms; // any lane is tied off centre
    uint32_t unused[BATCH_WIDTH - 4];
} JointBatch;

typedef void JointPass(const SolverView *view, JointBatch *batches, uint32_t count);

// As RigidKernels.
typedef struct {
    JointPass *update, *prepare, *warm_start, *solve, *relax, *tally;
} JointKernels;
