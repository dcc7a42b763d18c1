// Plain definitions of what a world holds, in SI units.
#pragma once

#include "physics/body.h"
#include "physics/shape.h"

#define FLOOR_GRAVITY 9.8 // m/s²: what presses a mover on the floor, seen from above

#define NO_COLOR UINT32_MAX
#define HIDDEN_COLOR (UINT32_MAX - 1) // it is not drawn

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
    Vec one_way; // UNSET: solid from both sides
} WallDef;

// clang-format off
#define WALL_DEFAULTS {.tag.color = NO_COLOR, .bounce = UNSET, .friction = UNSET, \
                       .filter = {DEFAULT_LAYER, ALL_LAYERS}, .one_way = {UNSET, UNSET}}

// clang-format on

typedef struct {
    Tag tag;
    Shape shape;
    Medium medium;
} ZoneDef;

#define ZONE_DEFAULTS                                                                              \
    { .tag.color = NO_COLOR, .medium = MEDIUM_UNSET }

typedef enum { LINK_ROD, LINK_ROPE, LINK_SPRING, LINK_HINGE, LINK_SLIDER, LINK_WELD } LinkType;

// A joint holds two points together, or on a line. The other links act on the distance between two.
static inline bool link_is_joint(LinkType type) {
    return type >= LINK_HINGE;
}

typedef struct {
    double low, high;
} Range;

// A `length` or an `angle` that is UNSET is taken from how the movers stand when it is put in the
// world.
typedef struct {
    Tag tag;
    LinkType type;
    uint32_t a, b; // mover ids; b is 0 for a link to `anchor`
    Vec anchor;
    Vec point_a, point_b; // where it is tied, in the frames of its ends
    double length;
    double stiffness; // N/m, or N·m/rad for a hinge; UNSET: none
    double damping;   // the same, times a second
    double breaks_at; // N; UNSET: never
    bool collide;

    // Of a joint
    Vec axis;               // a slider's, as a unit vector in the frame of b
    double angle;           // that of a less that of b, at position 0
    Range limits;           // UNSET: none
    double motor, strength; // UNSET: none, and no limit
} LinkDef;

// clang-format off
#define LINK_DEFAULTS {.tag.color = NO_COLOR, .length = UNSET, .stiffness = UNSET, \
                       .breaks_at = UNSET, .collide = true, .axis = {1, 0}, .angle = UNSET, \
                       .limits = {UNSET, UNSET}, .motor = UNSET, .strength = UNSET}

// clang-format on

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
    CAUSE_ATTRACTION,
    CAUSE_NET,
    CAUSE_COUNT,
} Cause;
