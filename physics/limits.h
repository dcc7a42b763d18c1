// The ranges within which the engine is accurate and its work is bounded. Callers check them.
#pragma once

#define MAX_WORLD_SIZE 10000.0       // m
#define MAX_COORDINATE 20000.0       // m: geometry and targets may lie outside the world
#define MAX_ARM (4 * MAX_COORDINATE) // m: a point of a mover's frame may be any point of the world
#define MIN_RADIUS 0.01              // m
#define MAX_RADIUS 500.0
#define MIN_MASS 0.001 // kg
#define MAX_MASS 1e6
#define MAX_FORCE 1e9       // N
#define MAX_SPEED 1000.0    // m/s
#define MIN_THICKNESS 0.001 // m: of a part of a shape
#define MAX_COOLDOWN 3600.0 // s
#define MAX_TORQUE 1e12     // N·m

enum {
    MIN_RATE = 10, // Hz
    MAX_RATE = 1000,

    MAX_MOVERS = 250000,
    MAX_WALL_SEGMENTS = 50000,
    MAX_LINKS = 50000,
    MAX_ZONES = 5000,
    MAX_ZONE_SEGMENTS = 50000,
    MAX_SHAPE_POINTS = 10000,
    MAX_PARTS_IN_SHAPE = 32,
    MAX_PART_POINTS = 64,
    MAX_CORNERS = 2000000, // of all the movers' convex pieces
    MAX_ATTRACTORS = 1000,
    MAX_LAYERS = 32,
    MAX_ACTIONS = 9,
    MAX_NAME_BYTES = 64,
};
