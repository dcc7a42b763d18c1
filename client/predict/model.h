// All that the client knows of the room, as of the latest snapshot.
#pragma once

#include "client/predict/predictor.h"
#include "proto/model/drives.h"
#include "proto/model/scenery.h"
#include "proto/model/traits.h"
#include "proto/wire/turns.h"

#define ASK_AGAIN_AFTER 1.5 // s, for traits or scenery that have not come

typedef struct {
    uint32_t id;
    double asked, needed; // when its traits last were
    bool has_traits;
    Traits traits; // holds a reference to its shape
} Acquaintance;

// Zero it to start.
typedef struct {
    bool is_in_step; // it has had a keyframe that was meant for a predicting client
    uint64_t tick;
    uint32_t serial;
    SnapshotContext context;
    Samples samples;
    Drives drives;
    Scenery scenery;
    uint64_t ready[MAX_ACTIONS];

    LIST(Acquaintance) acquaintances; // by id
    IdSet wanted;                     // still to be asked for
} Model;

// The samples are the snapshot's already. Returns the arrival that it tells of.
Arrival model_take_snapshot(Model *model, Reader payload, double now);
void model_free(Model *model);

// Asks for a mover's traits, unless they are fresh or on their way. It moves the traits in memory.
void model_need_traits(Model *model, uint32_t id, double now);

// NULL if they have not come.
const Traits *model_traits(const Model *model, uint32_t id);

static inline Vec sample_position(const Sample *sample) {
    return vec_scale((Vec){sample->x, sample->y}, 1.0 / POSITION_UNITS);
}

static inline Vec sample_velocity(const Sample *sample) {
    return vec_limit(vec_scale((Vec){sample->vx, sample->vy}, 1.0 / VELOCITY_UNITS), MAX_SPEED);
}

static inline double sample_radius(const Sample *sample) {
    return sample->radius > MIN_RADIUS ? lesser(sample->radius, MAX_RADIUS) : MIN_RADIUS;
}

// From −π to π. The library's `remainder` would add most of a kilobyte to the module.
static inline double angle_wrapped(double angle) {
    return angle - 2 * PI * rint(angle / (2 * PI));
}
