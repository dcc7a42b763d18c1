// A small likeness of the engine, which the daemon and its clients both run on what the client
// knows, so that only its errors need be sent. docs/forecasts.md gives it to the bit.
//
// It is part of the wire format: change no operation on a disc, nor their order. The engine is free
// to change, at a cost in bytes alone.
#pragma once

#include "proto/wire/tile.h"

// These bound a decoder's work on one snapshot.
enum { MAX_FORECAST_MOVERS = 4096, MAX_FORECAST_SUBSTEPS = 64 };

enum {
    HINT_BUILD,
    HINT_MASS,
    HINT_BOUNCE,
    HINT_FRICTION,
    HINT_DAMPING,
    HINT_FLOOR,
    HINT_ACCEL_X,
    HINT_ACCEL_Y,
    HINT_RIM, // the speed of its spin, which the forecast itself keeps up
    HINT_COUNT
};

// What a forecast must know of a mover besides its size and motion.
typedef struct {
    uint32_t id;
    int16_t values[HINT_COUNT];
} Hint;

typedef LIST(Hint) Hints;

// The values of HINT_BUILD.
typedef enum { BUILD_UNKNOWN, BUILD_SLIDES, BUILD_SPINS, BUILD_FIXED, BUILD_SENSOR } Build;

// A hint's values in SI units, before they are rounded.
typedef struct {
    Build build;
    double mass, bounce, friction, damping;
    double floor; // m/s²
    Vec accel;    // from gravity, attraction, wind and pushes
} HintSource;

Hint hint_of(uint32_t id, HintSource source);
bool hint_allows(int which, int32_t value);

typedef struct {
    uint32_t ticks, rate;
    uint32_t width, height; // in units of position; 0 if the edges are open
} ForecastParams;

bool forecast_params_is_valid(const ForecastParams *params);

// These leave out the ticks, which are the span of the tiles' section.
void forecast_params_write(const ForecastParams *params, Buffer *out);
ForecastParams forecast_params_read(Reader *in, uint32_t ticks);

// In the stream's units, unrounded.
typedef struct {
    Vec at, velocity;
    bool was_touched;
} ForecastMover;

// Working memory, which may be reused. Zero it first.
typedef struct {
    LIST(struct ForecastDisc) discs;
    LIST(struct ForecastEnd) ends;
    IndexList starts; // of the sort's buckets; afterwards scratch
    LIST(struct ForecastPair) pairs;
    LIST(struct ForecastPair *) resting;
    LIST(struct ForecastDisc *) leaning; // those of the resting pairs
    LIST(ForecastMover) movers;          // the result
} Forecast;

// `hints` has one for each of the movers, and gets their new spins.
void forecast_run(Forecast *forecast, const ForecastParams *params, MoverSpan movers, Hint *hints);
void forecast_free(Forecast *forecast);
