// Shows the movers near a player at the tick that a key pressed now will reach. It goes back to
// each snapshot, and runs the daemon's own engine on from there with the inputs that the snapshot
// lacks. It does no I/O and needs only the engine, so the same code is native in libjostle and
// WebAssembly in a page. docs/prediction.md has the timeline.
//
// Times are seconds on any steady clock.
#pragma once

#include "physics/limits.h"
#include "proto/wire/messages.h"

typedef struct Predictor Predictor;

// A mover in a snapshot, in the stream's units.
typedef struct {
    uint32_t id;
    int32_t x, y, vx, vy, angle, omega;
    uint32_t teleports;
    float radius;
} Sample;

typedef LIST(Sample) Samples; // by id

Predictor *predictor_create(void);
void predictor_destroy(Predictor *predictor);

// Takes each whole snapshot of one stream. The caller first fills the list with its movers.
Samples *predictor_samples(Predictor *predictor);
void predictor_take_snapshot(Predictor *predictor, Reader payload, double now);

// Takes each input as it is sent, and adds its tick and the predictor's requests.
void predictor_stamp(Predictor *predictor, Input *input, double now);

// Whether an input should go at once, though nothing that it holds has changed.
bool predictor_wants_input(const Predictor *predictor, double now);

// These are all doubles, so that JavaScript reads them as one array.
typedef struct {
    double id, teleports;
    double x, y, vx, vy, angle, omega;
    double share; // draw it this far from where it is interpolated towards that
    double is_predicted;
} PredictedMover;

// A contact that the player's own mover has begun.
typedef struct {
    double kind, other; // an ObjectRef
    double x, y, normal_x, normal_y, impulse;
} PredictedContact;

typedef struct {
    double tick;                     // with its fraction; 0 if it predicts nothing
    double cooldowns[MAX_ACTIONS];   // the seconds until each action's move is ready
    LIST(PredictedMover) movers;     // by id
    LIST(PredictedContact) contacts; // since the last call
} Prediction;

// Call it for each frame. `seen` is the tick at which the other movers are drawn. The result lasts
// until the next call.
const Prediction *predictor_predict(Predictor *predictor, double seen, double now);
