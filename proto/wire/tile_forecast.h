// A tile's code as corrections to a forecast: far smaller than tile.h's plain code wherever movers
// collide, for about as much work as simulating them. docs/forecasts.md gives it to the bit.
#pragma once

#include "proto/wire/forecast.h"

// Working memory, which may be reused. Zero it first.
typedef struct {
    Forecast forecast;
    Hints spare, wanted;
    StreamMovers old, now; // those that stay in the tile
    Buffer code;
    uint32_t movers_left; // a decoder's: how many more this snapshot may have it forecast
} Forecaster;

typedef struct {
    MoverSpan before, after;
    const TileEncoder *encoder; // fresh from tile_encode on these, so it knows who came and went
    const Hint *hints;          // for each of `after`; a keyframe needs none
} TileChange;

// In both, `held` is the tile's hints as its decoders have them, and is brought up to date. A plain
// code must empty it.

// Appends the code, and returns how many of its bytes went on hints.
uint32_t tile_encode_forecast(Forecaster *forecaster, const TileChange *change,
                              const ForecastParams *params, Hints *held, Buffer *out);

// After a failure the movers are fit only to be released.
bool tile_decode_forecast(Forecaster *forecaster, Reader *in, const ForecastParams *params,
                          StreamMovers *movers, Hints *held);

void forecaster_free(Forecaster *forecaster);
