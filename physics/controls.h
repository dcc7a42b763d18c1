// Controls and moves: what a mover does with its owner's push, and with a press of a button. They
// keep no state, so a client that knows only the movers' poses gets the same result.
#pragma once

#include "physics/world.h"

typedef enum { CONTROL_VEHICLE, CONTROL_WALKER, CONTROL_NONE } ControlType;

typedef struct {
    ControlType type;
    double turn, grip, turning_radius; // a vehicle's
    double speed, jump, air;           // a walker's
} Control;

#define CONTROL_DEFAULTS                                                                           \
    { CONTROL_NONE, .turn = 3, .speed = 5, .jump = 1, .air = 0.3 }

static inline Vec control_stick(Vec push, double max_force) {
    return max_force > 0 ? (Vec){clamp(push.x / max_force, -1, 1), clamp(push.y / max_force, -1, 1)}
                         : (Vec){0, 0};
}

typedef struct {
    Vec force;
    double torque;
} Wrench;

// What the control wants for the next tick. A walker's jump, and its tread on what it stands on,
// are made at once.
Wrench world_control(World *world, uint32_t id, const Control *control, Vec stick,
                     double max_force);

typedef enum { MOVE_KICK, MOVE_DASH, MOVE_NONE } MoveType;

typedef struct {
    MoveType type;
    double impulse, reach, cooldown;
} Move;

// `push` is its owner's, and for a vehicle only its thrust counts. `ready` is the first tick at
// which the move may be made, and is put off if it is. Returns whether it was.
bool world_make_move(World *world, uint32_t id, const Control *control, const Move *move, Vec push,
                     uint64_t tick, uint64_t *ready);
