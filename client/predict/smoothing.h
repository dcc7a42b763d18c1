// Where to draw each mover, so that nothing jumps. A correction becomes an offset that dies away. A
// mover passes between interpolated and predicted by running fast or slow along its own path.
#pragma once

#include "client/predict/rollback.h"

typedef struct {
    uint32_t id, teleports;
    double weight; // 0: drawn at the tick of the interpolated movers; 1: at the predicted one
    double tick;   // at which it was last drawn
    Motion last;   // there, without the offset
    Vec offset;
    double angle_offset;
} Track;

// Zero it to start.
typedef struct {
    LIST(Track) tracks; // by id
    IndexList shown;    // their ids
    double drawn;
} Smoothing;

// Call it when the rollback has been run afresh.
void smoothing_correct(Smoothing *smoothing, const Rollback *rollback);

// Adds to `prediction->movers`, for its `tick`.
void smoothing_draw(Smoothing *smoothing, const Rollback *rollback, double seen, double rate,
                    double now, Prediction *prediction);
void smoothing_free(Smoothing *smoothing);
