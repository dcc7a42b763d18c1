// The codec for the angles and shapes of one tile's movers. docs/binary-stream.md gives it to the
// bit.
//
// It stands beside the tile's own code, and lists only the movers that have a shape or have turned.
#pragma once

#include "proto/wire/tile.h"

// Their ratio is that of positions to velocities, so the tile's `travel` serves for both.
enum {
    ANGLE_BITS = 14,
    ANGLE_UNITS = 1 << ANGLE_BITS, // to a turn
    OMEGA_UNITS = 1024,            // to a turn a second
    MAX_SHAPE_BYTES = 128 * 1024,
};

typedef struct {
    uint32_t id;
    int32_t angle; // from 0 to ANGLE_UNITS − 1
    int32_t omega;
    float shape_radius; // the mover's radius at which the shape has the size that its text gives
    Look *shape;        // its JSON, or NULL. A list holds a reference for each
} Turn;

typedef LIST(Turn) Turns;

// In the order of their ids.
typedef struct {
    const Turn *items;
    uint32_t count;
} TurnSpan;

// Empties the list.
void turns_release(Turns *turns);

static inline void turns_add(Turns *turns, Turn turn) {
    if (turn.shape)
        look_retain(turn.shape);
    list_push(turns, turn);
}

// From −π to π.
static inline double turn_angle(const Turn *turn) {
    return (turn->angle - (turn->angle > ANGLE_UNITS / 2 ? ANGLE_UNITS : 0)) *
           (2 * PI / ANGLE_UNITS);
}

static inline double turn_omega(const Turn *turn) {
    return turn->omega * (2 * PI / OMEGA_UNITS);
}

bool turns_equal(TurnSpan a, TurnSpan b);

// Appends the code, or nothing if the two are the same.
void turns_encode(TurnSpan before, TurnSpan after, uint32_t travel, Buffer *out);

// Applies a code, using `scratch`. After a failure the turns are fit only to be released.
bool turns_decode(Reader *in, uint32_t travel, Turns *turns, Turns *scratch);
