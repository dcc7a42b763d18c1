// The bounded linear system of a linkage's rows: (J M⁻¹ Jᵀ + softness) λ = target − J v.
#pragma once

#include "physics/joints.h"
#include "physics/linkages.h"

static inline double row_speed(const Row *row, const Twist *velocities) {
    return jacobian_speed(&row->jacobian, velocities[row->a], velocities[row->b]);
}

// Adds an impulse to the velocities, and not to the row's own.
static inline void row_apply(const SubstepBody *bodies, const Row *row, double impulse,
                             Twist *velocities) {
    const SubstepBody *a = &bodies[row->a], *b = &bodies[row->b];
    Twist *va = &velocities[row->a], *vb = &velocities[row->b];
    va->linear = vec_add_scaled(va->linear, row->jacobian.direction, impulse * a->inverse_mass);
    vb->linear = vec_add_scaled(vb->linear, row->jacobian.direction, -impulse * b->inverse_mass);
    va->angular += impulse * row->jacobian.lever_a * a->inverse_inertia;
    vb->angular -= impulse * row->jacobian.lever_b * b->inverse_inertia;
}

static inline void row_set_impulse(const SubstepBody *bodies, Row *row, double impulse,
                                   Twist *velocities) {
    row_apply(bodies, row, impulse - row->impulse, velocities);
    row->impulse = impulse;
}

// Works out each row's `response` and `compliance`. It must follow a change of Jacobians or masses.
void link_rows_weigh(World *world, Linkage *linkage);

// `velocities` include the rows' present impulses. Both are changed.
void link_rows_solve(World *world, Linkage *linkage, Twist *velocities);
