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
static inline double joint_measure(const LinkDef *def, Coordinate coordinate, const Pose *a,
                                   const Pose *b, Jacobian *jacobian) {
    if (coordinate == COORDINATE_ANGLE) {
        *jacobian = (Jacobian){.lever_a = 1, .lever_b = 1};
        return a->angle - b->angle - def->angle;
    }
    Vec arm_a = rotate(a->rotation, def->point_a), arm_b = rotate(b->rotation, def->point_b),
        span = vec_add(vec_sub(a->at, b->at), vec_sub(arm_a, arm_b)),
        direction = coordinate == COORDINATE_X ? (Vec){1, 0} : (Vec){0, 1};
    if (coordinate == COORDINATE_DISTANCE && !vec_is_zero(span)) {
        direction = vec_unit(span);
    } else if (coordinate == COORDINATE_ALONG || coordinate == COORDINATE_ACROSS) {
        direction =
            rotate(b->rotation, coordinate == COORDINATE_ALONG ? def->axis : vec_left(def->axis));
        // The rail takes the force where the slider is now.
        arm_b = vec_add(arm_b, span);
    }
    *jacobian = (Jacobian){direction, vec_cross(arm_a, direction), vec_cross(arm_b, direction)};
    return vec_dot(span, direction);
}

static inline double jacobian_speed(const Jacobian *jacobian, Twist a, Twist b) {
    return vec_dot(jacobian->direction, vec_sub(a.linear, b.linear)) +
           jacobian->lever_a * a.angular - jacobian->lever_b * b.angular;
}
