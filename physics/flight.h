// The motion of a mover that touches nothing: exact for a constant force.
#pragma once

#include "base/inline.h"
#include "base/vec.h"

// Below this a coasting mover is stopped, since damping and drag alone never finish the job.
#define STANDSTILL 1e-6 // m/s

// What acts on a mover, per unit of its mass.
typedef struct {
    Vec accel;          // m/s²: gravity, wind and pushes
    float damping;      // 1/s
    float drag;         // 1/m
    float floor;        // m/s²: kinetic friction
    float floor_static; // m/s², at least `floor`
    float max_speed;
    bool resisted; // any of the four resistances is there
} ForceTerms;

typedef struct {
    Vec velocity, move;
} Flight;

// e⁻ˣ for x ≥ 0, to third order and never negative. libm's exp differs between machines.
static inline double decay(double x) {
    return 1 / (1 + x * (1 + x * (0.5 + x * (1.0 / 6))));
}

// The closed form of dv/dt = a − kv over a time t, with x = kt:
//
//     v(t) = v e⁻ˣ + a t (1 − e⁻ˣ) / x        move = v t (1 − e⁻ˣ) / x + a t² (x − 1 + e⁻ˣ) / x²
//
// With `decay` for e⁻ˣ the divisions by x cancel, and at x = 0 this is v + at and vt + at²/2.
static inline Flight fly_damped(Vec velocity, Vec accel, double x, double seconds) {
    double kept = decay(x);
    double coast = (1 + x * (0.5 + x * (1.0 / 6))) * kept * seconds;
    double gain = (0.5 + x * (1.0 / 3 + x * (1.0 / 6))) * kept * seconds * seconds;
    return (Flight){vec_add_scaled(vec_scale(velocity, kept), accel, coast),
                    vec_add_scaled(vec_scale(velocity, coast), accel, gain)};
}

// Any flight. `fly` takes the common ones inline.
Flight fly_general(const ForceTerms *terms, Vec velocity, double seconds);

INLINE Flight fly(const ForceTerms *terms, Vec velocity, double seconds) {
    if (terms->drag == 0 && terms->floor_static == 0) {
        Flight flight = terms->resisted
                            ? fly_damped(velocity, terms->accel, terms->damping * seconds, seconds)
                            : fly_damped(velocity, terms->accel, 0, seconds);
        double speed2 = vec_length2(flight.velocity);
        if (speed2 <= square(terms->max_speed) && (speed2 >= square(STANDSTILL) || speed2 == 0))
            return flight;
    }
    return fly_general(terms, velocity, seconds);
}
