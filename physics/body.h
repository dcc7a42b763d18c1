// The physical part of a mover, and the table of its keys.
#pragma once

#include <stdint.h>

#include "physics/compound.h"

#define DEFAULT_LAYER 1U
#define ALL_LAYERS UINT32_MAX

// Two things collide if each one's `hits` has the other's `layer`.
typedef struct {
    uint32_t layer; // one bit
    uint32_t hits;
} Filter;

static inline bool filters_meet(Filter a, Filter b) {
    return (a.layer & b.hits) && (b.layer & a.hits);
}

// The values that the engine reads and does not work out. The world interns them as they were
// given, in BodyInputs.parameters. They are a macro because BodyDef has them twice over, in a
// union: as its own members, such as def.mass, and as the one struct def.parameters, which can be
// copied whole.
#define BODY_PARAMETERS                                                                            \
    double mass, radius, bounce, friction;                                                         \
    double damping;   /* 1/s */                                                                    \
    double max_speed; /* UNSET: none */                                                            \
    double inertia;   /* UNSET: that of its shape */                                               \
    double attracts;  /* m³/s² */                                                                \
    double lifetime;  /* the seconds left, which the engine counts down; UNSET: for ever */        \
    Vec one_way;      /* UNSET: solid from all sides */

typedef struct {
    BODY_PARAMETERS
} BodyParameters;

typedef struct {
    Vec at, velocity;
    double angle, omega;

    union {
        struct {
            BODY_PARAMETERS
        };

        BodyParameters parameters;
    };

    Filter filter;
    bool spin, fixed, sensor;
    Compound *shape; // borrowed, and scaled to `radius`; NULL for a disc
} BodyDef;

// Each row gives a key its default, its checks in scenes and commands, its place in `get`, its
// column in a checkpoint, and its part in the hash. Checkpoints store the columns in this order, so
// a new row goes at the end.
//
// A new row's type is NUMBER, LIMIT (a number that may be UNSET) or BOOL. The other types are only
// for the rows that have them now, whose values the engine stores or reads in a special way. SPAN
// is a number that a group may give as [low, high], and FLAG is a bit of Body.flags.
// clang-format off
#define BODY_KEYS(KEY) \
    /*  key          member        type      default        min         max             unit */ \
    KEY("at",        at,           POINT,    0,             0,          MAX_WORLD_SIZE, "m") \
    KEY("velocity",  velocity,     VELOCITY, 0,             0,          MAX_SPEED,      "m/s") \
    KEY("mass",      mass,         SPAN,     1,             MIN_MASS,   MAX_MASS,       "kg") \
    KEY("radius",    radius,       SPAN,     0.5,           MIN_RADIUS, MAX_RADIUS,     "m") \
    KEY("bounce",    bounce,       NUMBER,   0.9,           0,          1,              NULL) \
    KEY("friction",  friction,     NUMBER,   0.2,           0,          100,            NULL) \
    KEY("damping",   damping,      NUMBER,   0,             0,          1000,           "per second") \
    KEY("max_speed", max_speed,    LIMIT,    UNSET,         0,          MAX_SPEED,      "m/s") \
    KEY("angle",     angle,        ROTATION, 0,             -1e12,      1e12,           "radians") \
    KEY("omega",     omega,        ROTATION, 0,             -1e5,       1e5,            "radians per second") \
    KEY("layer",     filter.layer, LAYER,    DEFAULT_LAYER, 0,          0,              NULL) \
    KEY("hits",      filter.hits,  LAYERS,   ALL_LAYERS,    0,          0,              NULL) \
    KEY("spin",      spin,         FLAG,     false,         0,          0,              NULL) \
    KEY("fixed",     fixed,        FLAG,     false,         0,          0,              NULL) \
    KEY("sensor",    sensor,       FLAG,     false,         0,          0,              NULL) \
    KEY("inertia",   inertia,      LIMIT,    UNSET,         1e-9,       1e12,           "kg·m²") \
    KEY("attracts",  attracts,     NUMBER,   0,             -1e12,      1e12,           "m³/s²") \
    KEY("lifetime",  lifetime,     LIMIT,    UNSET,         0,          1e7,            "s") \
    KEY("one_way",   one_way,      DIRECTION, UNSET,        0,          0,              NULL)
// clang-format on

BodyDef body_defaults(void);

// Gives it an impulse at a point of its own frame.
void body_strike(BodyDef *body, Vec impulse, Vec point);

// In kg·m². `shape` is NULL for a disc.
static inline double body_inertia(const BodyParameters *body, const Compound *shape) {
    if (is_set(body->inertia))
        return body->inertia;
    return body->mass * square(body->radius) *
           (shape ? shape->gyration2 / square(shape->radius) : 0.5);
}
