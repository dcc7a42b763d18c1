// Every bound that a user can meet. docs/limits.md restates them, and `hello` reports them.
#pragma once

#define MAX_WORLD_SIZE 10000.0 // m
#define MAX_COORDINATE 20000.0 // m: geometry and targets may lie outside the world
#define MIN_RADIUS 0.01        // m
#define MAX_RADIUS 500.0
#define MIN_MASS 0.001 // kg
#define MAX_MASS 1e6
#define MAX_FORCE 1e9    // N
#define MAX_SPEED 1000.0 // m/s
#define MAX_HOLD_SECONDS 3600.0
#define MAX_TIMER_SECONDS 1e7

enum {
    MIN_RATE = 10, // Hz
    MAX_RATE = 1000,
    MAX_STEP_TICKS = 1000000,

    MAX_ROOMS = 1000,
    MAX_MOVERS = 250000,
    MAX_WALL_SEGMENTS = 50000,
    MAX_LINKS = 50000,
    MAX_ZONES = 5000,
    MAX_ZONE_SEGMENTS = 50000,
    MAX_SHAPE_POINTS = 10000,
    MAX_LAYERS = 32,
    MAX_PLAYERS = 10000,
    MAX_CONNECTIONS = 20000,
    MAX_HOLDS_PER_PLAYER = 64,
    MAX_HOLDS = 100000,
    MAX_TIMERS = 4096,
    MAX_ACTIONS = 9,
    MAX_EVENT_BACKLOG = 16384,
    MAX_NESTING = 32,

    MAX_NAME_BYTES = 64,
    MAX_DATA_BYTES = 1024,
    MAX_COMMAND_BYTES = 64 * 1024,
    MAX_MESSAGE_BYTES = 512 * 1024,
    MAX_SCENE_BYTES = 64 * 1024 * 1024,
};
