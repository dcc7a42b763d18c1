// Rotations and poses. libm's sine and cosine differ between machines, so these are our own.
#pragma once

#include <stdint.h>

#include "base/vec.h"

typedef struct {
    double cos, sin;
} Rotation;

// So many terms of the Taylor series.
static inline Rotation rotation_near_zero(double x, int terms) {
    double sine = 1, cosine = 1, x2 = x * x;
#pragma GCC unroll 8
    for (int n = 2 * terms; n > 0; n -= 2) {
        sine = 1 - sine * (x2 * (1.0 / (n * (n + 1))));
        cosine = 1 - cosine * (x2 * (1.0 / (n * (n - 1))));
    }
    return (Rotation){cosine, sine * x};
}

// Takes out the whole quarter turns first.
static inline Rotation rotation_to_terms(double angle, int terms) {
    int64_t quarters = (int64_t)(angle * (2 / PI) + copysign(0.5, angle));
    Rotation rest =
        rotation_near_zero(clamp(angle - (double)quarters * (PI / 2), -0.8, 0.8), terms);
    // A table, since the quarter is as good as random to a branch.
    const double cosines[5] = {rest.sin, rest.cos, -rest.sin, -rest.cos, rest.sin};
    return (Rotation){cosines[(quarters & 3) + 1], cosines[quarters & 3]};
}

// It is right to about 1e-16 × the angle.
static inline Rotation rotation_of(double angle) {
    return angle == 0 ? (Rotation){1, 0} : rotation_to_terms(angle, 8);
}

static inline Vec rotate(Rotation rotation, Vec v) {
    return (Vec){rotation.cos * v.x - rotation.sin * v.y, rotation.sin * v.x + rotation.cos * v.y};
}

// A rotation that has turned further. A small turn takes few terms.
static inline Rotation rotation_after(Rotation rotation, double turn) {
    Vec heading = rotate(fabs(turn) < 0.1 ? rotation_near_zero(turn, 4) : rotation_of(turn),
                         (Vec){rotation.cos, rotation.sin});
    return (Rotation){heading.x, heading.y};
}

static inline Vec unrotate(Rotation rotation, Vec v) {
    return rotate((Rotation){rotation.cos, -rotation.sin}, v);
}

// The unit vector at this angle from +x.
static inline Vec vec_at_angle(double angle) {
    return rotate(rotation_of(angle), (Vec){1, 0});
}

// Where a body's own frame stands in the world.
typedef struct {
    Vec at;
    double angle;
    Rotation rotation;
} Pose;

static inline Pose pose_of(Vec at, double angle) {
    return (Pose){at, angle, rotation_of(angle)};
}

static inline Vec pose_to_world(const Pose *pose, Vec point) {
    return vec_add(pose->at, rotate(pose->rotation, point));
}

static inline Vec pose_to_own(const Pose *pose, Vec point) {
    return unrotate(pose->rotation, vec_sub(point, pose->at));
}

// The velocity of a rigid body.
typedef struct {
    Vec linear;
    double angular;
} Twist;

static inline Twist twist_add_scaled(Twist a, Twist b, double factor) {
    return (Twist){vec_add_scaled(a.linear, b.linear, factor), a.angular + b.angular * factor};
}

// The velocity of the body's point that lies at `arm` from its centre.
static inline Vec twist_at(Twist twist, Vec arm) {
    return vec_add_scaled(twist.linear, vec_left(arm), twist.angular);
}
