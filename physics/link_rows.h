// The bounded linear system of a linkage's rows: (J M⁻¹ Jᵀ + softness) λ = target − J v.
#pragma once

#include "physics/joints.h"
#include "physics/linkages.h"

static inline Link *row_link(const World *world, const Row *row) {
    return &world->links.list.items[row->link];
}

static inline Island *linkage_island(const World *world, const Linkage *linkage) {
    return &world->substeps.islands.items[world->substeps.bodies.items[linkage->first_body].island];
}

// Its position, with its bodies as they stand or as they will `ahead`.
static inline double row_measure(const World *world, const Row *row, bool ahead,
                                 Jacobian *jacobian) {
    const LinkDef *def = row_link(world, row)->def;
    const SubstepBody *a = &world->substeps.bodies.items[row->a],
                      *b = &world->substeps.bodies.items[row->b];
    Pose anchor;
    const Pose *pose_b = ahead ? &b->ahead : &b->pose;
    if (!row->b) {
        anchor = joint_anchor(def);
        pose_b = &anchor;
    }
    double value =
        joint_measure(def, row->coordinate, ahead ? &a->ahead : &a->pose, pose_b, jacobian);
    return row->coordinate == COORDINATE_DISTANCE ? value - def->length : value;
}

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

// Adds so many times every row's impulse to the substep's velocities.
void link_rows_apply(World *world, Linkage *linkage, double factor);

// Works out each row's `response` and `compliance`. It must follow a change of Jacobians or masses.
void link_rows_weigh(World *world, Linkage *linkage);

// `velocities` include the rows' present impulses. Both are changed.
void link_rows_solve(World *world, Linkage *linkage, Twist *velocities);
