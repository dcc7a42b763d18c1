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
    bool resisted;  // any of the four resistances is there
    bool is_linear; // the mover is not fixed, and has no resistance but damping
    bool is_idle;   // it is not fixed, and nothing acts on it
} ForceTerms;

// For a mover that is not fixed.
static inline void force_terms_classify(ForceTerms *terms) {
    terms->is_linear = terms->drag + terms->floor_static <= 0;
    terms->is_idle = !terms->resisted && vec_is_zero(terms->accel);
}

typedef struct {
    Vec velocity, move;
} Flight;

// The closed form of dv/dt = a − kv over a time t, with x = kt:
//
//     v(t) = v e⁻ˣ + a t (1 − e⁻ˣ) / x        move = v t (1 − e⁻ˣ) / x + a t² (x − 1 + e⁻ˣ) / x²
//          = v kept + a coast                      = v coast + a gain
//
// With `decay` for e⁻ˣ the divisions by x cancel, and at x = 0 this is v + at and vt + at²/2.
typedef struct {
    double rate, seconds; // k and t
    double kept, coast, gain;
} Damping;

static inline Damping damping_over(double rate, double seconds) {
    double x = rate * seconds, kept = decay(x);
    return (Damping){rate, seconds, kept, (1 + x * (0.5 + x * (1.0 / 6))) * kept * seconds,
                     (0.5 + x * (1.0 / 3 + x * (1.0 / 6))) * kept * seconds * seconds};
}

// Movers that come together mostly have the same rate.
static inline void damping_update(Damping *damping, double rate) {
    if (__builtin_expect(__builtin_islessgreater(rate, damping->rate), false))
        *damping = damping_over(rate, damping->seconds);
}

static inline Flight fly_damped(Vec velocity, Vec accel, const Damping *damping) {
    return (Flight){vec_add_scaled(vec_scale(velocity, damping->kept), accel, damping->coast),
                    vec_add_scaled(vec_scale(velocity, damping->coast), accel, damping->gain)};
}

// Any flight. `fly` takes the common ones inline.
Flight fly_general(const ForceTerms *terms, Vec velocity, double seconds);

// Whether a flight that ends at this speed, squared, is neither capped nor stopped.
static inline bool flight_is_plain(const ForceTerms *terms, double speed2) {
    bool is_capped = !(speed2 <= square(terms->max_speed)), is_slow = speed2 < square(STANDSTILL);
    return !(is_capped | (is_slow & (speed2 > 0)));
}

INLINE Flight fly(const ForceTerms *terms, Vec velocity, double seconds) {
    if (terms->drag + terms->floor_static <= 0) {
        Damping damping =
            terms->resisted ? damping_over(terms->damping, seconds) : damping_over(0, seconds);
        Flight flight = fly_damped(velocity, terms->accel, &damping);
        if (flight_is_plain(terms, vec_length2(flight.velocity)))
            return flight;
    }
    return fly_general(terms, velocity, seconds);
}
