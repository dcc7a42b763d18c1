// Plane vectors. Everything here rounds the same way on every IEEE 754 machine.
#pragma once

#include <math.h>
#include <stdbool.h>

#define PI 3.14159265358979323846

// Marks a number that was not given, such as a wall's bounce or a key that a zone does not set.
#define UNSET ((double)NAN)

static inline bool is_set(double value) {
    return !isnan(value);
}

typedef struct {
    double x, y;
} Vec;

typedef struct {
    Vec low, high;
} Box;

// For what is stored in bulk, and needs no more precision.
typedef struct {
    float x, y;
} FloatVec;

static inline FloatVec vec_narrow(Vec v) {
    return (FloatVec){(float)v.x, (float)v.y};
}

static inline Vec vec_widen(FloatVec v) {
    return (Vec){v.x, v.y};
}

// Unlike fmin and fmax, these compile to one instruction.
static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high) {
    return lesser(greater(value, low), high);
}

static inline double square(double value) {
    return value * value;
}

// e⁻ˣ for x ≥ 0, to third order and never negative. libm's exp differs between machines.
static inline double decay(double x) {
    return 1 / (1 + x * (1 + x * (0.5 + x * (1.0 / 6))));
}

static inline Vec vec_add(Vec a, Vec b) {
    return (Vec){a.x + b.x, a.y + b.y};
}

static inline Vec vec_sub(Vec a, Vec b) {
    return (Vec){a.x - b.x, a.y - b.y};
}

static inline Vec vec_scale(Vec v, double factor) {
    return (Vec){v.x * factor, v.y * factor};
}

static inline Vec vec_add_scaled(Vec a, Vec b, double factor) {
    return (Vec){a.x + b.x * factor, a.y + b.y * factor};
}

static inline Vec vec_lerp(Vec a, Vec b, double share) {
    return vec_add_scaled(a, vec_sub(b, a), share);
}

static inline double vec_dot(Vec a, Vec b) {
    return a.x * b.x + a.y * b.y;
}

static inline double vec_cross(Vec a, Vec b) {
    return a.x * b.y - a.y * b.x;
}

// A quarter turn anticlockwise.
static inline Vec vec_left(Vec v) {
    return (Vec){-v.y, v.x};
}

static inline double vec_length2(Vec v) {
    return vec_dot(v, v);
}

static inline double vec_length(Vec v) {
    return sqrt(vec_dot(v, v));
}

static inline double vec_distance(Vec a, Vec b) {
    return vec_length(vec_sub(a, b));
}

static inline bool vec_equal(Vec a, Vec b) {
    return a.x == b.x && a.y == b.y;
}

static inline bool vec_is_zero(Vec v) {
    return v.x == 0 && v.y == 0;
}

// The zero vector stays zero.
static inline Vec vec_unit(Vec v) {
    double length = vec_length(v);
    return length > 0 ? vec_scale(v, 1 / length) : (Vec){0, 0};
}

// The same direction, no longer than `limit`.
static inline Vec vec_limit(Vec v, double limit) {
    double length2 = vec_length2(v);
    return length2 > limit * limit ? vec_scale(v, limit / sqrt(length2)) : v;
}

static inline Box box_around(Vec centre, double reach) {
    return (Box){{centre.x - reach, centre.y - reach}, {centre.x + reach, centre.y + reach}};
}

static inline Box box_union(Box a, Box b) {
    return (Box){{lesser(a.low.x, b.low.x), lesser(a.low.y, b.low.y)},
                 {greater(a.high.x, b.high.x), greater(a.high.y, b.high.y)}};
}

static inline Vec box_centre(Box box) {
    return vec_lerp(box.low, box.high, 0.5);
}

static inline bool box_contains(Box box, Vec point) {
    return point.x >= box.low.x && point.x <= box.high.x && point.y >= box.low.y &&
           point.y <= box.high.y;
}

static inline Vec box_nearest(Box box, Vec point) {
    return (Vec){clamp(point.x, box.low.x, box.high.x), clamp(point.y, box.low.y, box.high.y)};
}

// For a share of a move: it does not happen within the move.
#define NEVER 2.0

// The share of `move` after which a point comes within `reach` of the origin; 0 if it is within
// and moving in; NEVER if neither happens.
static inline double time_to_circle(Vec from, Vec move, double reach) {
    double approach = -vec_dot(from, move), excess = vec_length2(from) - reach * reach;
    double discriminant = approach * approach - vec_length2(move) * excess;
    // One test rather than three: most pairs miss, but for reasons that are hard to predict.
    if (!((approach > 0) & (discriminant > 0) & (excess < 2 * approach)))
        return NEVER;
    double time = excess > 0 ? excess / (approach + sqrt(discriminant)) : 0;
    return time <= 1 ? time : NEVER;
}

// How far along the segment from `a` to `b` its nearest point to `point` lies, from 0 to 1.
static inline double segment_share(Vec a, Vec b, Vec point) {
    Vec along = vec_sub(b, a);
    double length2 = vec_length2(along);
    return length2 > 0 ? clamp(vec_dot(vec_sub(point, a), along) / length2, 0, 1) : 0;
}
