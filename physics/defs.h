// Plain definitions of what a world holds, in SI units.
#pragma once

#include "physics/body.h"
#include "physics/shape.h"

#define FLOOR_GRAVITY 9.8 // m/s²: what presses a mover on the floor, seen from above

#define NO_COLOR UINT32_MAX

typedef char Name[MAX_NAME_BYTES + 1];

typedef struct {
    Vec gravity;         // m/s²
    Vec wind;            // N on each mover
    double drag;         // N per (m/s)²
    double floor;        // kinetic friction coefficient
    double floor_static; // UNSET: the same as floor
} Medium;

#define MEDIUM_STILL                                                                               \
    { .floor_static = UNSET }
#define MEDIUM_UNSET                                                                               \
    { {UNSET, UNSET}, {UNSET, UNSET}, UNSET, UNSET, UNSET }

// What walls, zones and links start with. The world gives out the ids, in rising order.
typedef struct {
    uint32_t id;
    uint32_t color; // 0xRRGGBB, or NO_COLOR
    Name name;
} Tag;

typedef struct {
    Tag tag;
    Shape shape;
    double bounce, friction; // UNSET: the mover's
    Filter filter;
} WallDef;

#define WALL_DEFAULTS                                                                              \
    {                                                                                              \
        .tag.color = NO_COLOR, .bounce = UNSET, .friction = UNSET, .filter = {                     \
            DEFAULT_LAYER,                                                                         \
            ALL_LAYERS                                                                             \
        }                                                                                          \
    }

typedef struct {
    Tag tag;
    Shape shape;
    Medium medium;
} ZoneDef;

#define ZONE_DEFAULTS                                                                              \
    { .tag.color = NO_COLOR, .medium = MEDIUM_UNSET }

typedef enum { LINK_ROD, LINK_ROPE, LINK_SPRING } LinkType;

typedef struct {
    Tag tag;
    LinkType type;
    uint32_t a, b; // mover ids; b is 0 for a link to `anchor`
    Vec anchor;
    double length;    // UNSET: the distance when it is added
    double stiffness; // N/m
    double damping;   // N·s/m
} LinkDef;

#define LINK_DEFAULTS                                                                              \
    { .tag.color = NO_COLOR, .length = UNSET, .stiffness = UNSET }

typedef enum { EDGES_BOUNCE, EDGES_OPEN } Edges;

typedef struct {
    Vec size;
    Edges edges;
    uint32_t rate; // ticks a second
    Medium medium;
} WorldDef;

#define WORLD_DEFAULTS                                                                             \
    { .size = {100, 60}, .rate = 60, .medium = MEDIUM_STILL }

// `cap` is what max_speed takes away.
typedef enum {
    CAUSE_GRAVITY,
    CAUSE_WIND,
    CAUSE_FLOOR,
    CAUSE_DRAG,
    CAUSE_DAMPING,
    CAUSE_PUSH,
    CAUSE_CONTACT,
    CAUSE_LINK,
    CAUSE_CAP,
    CAUSE_NET,
    CAUSE_COUNT,
} Cause;
