// What a decoder of the binary messages accepts. Released clients have these numbers built in, so
// they never change. The daemon's own limits are separate, and must stay within them.
#pragma once

#define WIRE_MAX_COORDINATE 20000.0 // m
#define WIRE_MAX_RADIUS 500.0       // m
#define WIRE_MAX_FORCE 1e9          // N
#define WIRE_MAX_TORQUE 1e12        // N·m

enum {
    WIRE_MAX_MOVERS = 250000,
    WIRE_MAX_HOLDS = 64, // in one input
    WIRE_MAX_IDS = 256,  // in one list of an input
    WIRE_MIN_RATE = 10,  // Hz, of a world that can be forecast
    WIRE_MAX_RATE = 1000,
};
