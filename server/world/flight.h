// The motion of a mover that touches nothing: exact for a constant force.
#pragma once

#include "proto/vec.h"

// What acts on a mover, per unit of its mass.
typedef struct {
    Vec accel;          // m/s²: gravity, wind and pushes
    float damping;      // 1/s
    float drag;         // 1/m
    float floor;        // m/s²: kinetic friction
    float floor_static; // m/s², at least `floor`
    float max_speed;
    bool resisted;      // any of the four resistances is there
} Drive;

typedef struct { Vec velocity, move; } Flight;

// e⁻ˣ for x ≥ 0, to third order and never negative. libm's exp differs between machines.
static inline double decay(double x) { return 1 / (1 + x * (1 + x * (0.5 + x * (1.0 / 6)))); }

Flight fly_resisted(const Drive *drive, Vec velocity, double seconds);
Flight fly_capped(Flight free, Vec velocity, double max_speed, double seconds);

static inline Flight fly(const Drive *drive, Vec velocity, double seconds) {
    Flight flight;
    if (drive->resisted) {
        flight = fly_resisted(drive, velocity, seconds);
    } else {
        flight.velocity = vec_add_scaled(velocity, drive->accel, seconds);
        flight.move = vec_scale(vec_add(velocity, flight.velocity), seconds / 2);
    }
    if (vec_length2(flight.velocity) > square(drive->max_speed))
        return fly_capped(flight, velocity, drive->max_speed, seconds);
    return flight;
}
