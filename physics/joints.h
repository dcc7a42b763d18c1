// What each type of link means: its rows, and the coordinates that they act on.
#pragma once

#include "physics/link_state.h"

// A shorter distance has no direction to speak of, so the two points are simply held together.
#define NO_LENGTH 1e-4 // m

// Sets the `slot`, `coordinate` and `kind` of a link's rows, and returns how many it has.
uint32_t joint_rows(const LinkDef *def, Row rows[MAX_LINK_ROWS]);

// The coordinate that is a link's position.
Coordinate joint_coordinate(const LinkDef *def);

// The pose of a link's end `b` that is a point.
static inline Pose joint_anchor(const LinkDef *def) {
    return pose_of(def->anchor, 0);
}

// A coordinate's value with the ends in these poses, and its Jacobian.
double joint_measure(const LinkDef *def, Coordinate coordinate, const Pose *a, const Pose *b,
                     Jacobian *jacobian);

static inline double jacobian_speed(const Jacobian *jacobian, Twist a, Twist b) {
    return vec_dot(jacobian->direction, vec_sub(a.linear, b.linear)) +
           jacobian->lever_a * a.angular - jacobian->lever_b * b.angular;
}
