// Joins a session to a predictor.
#pragma once

#include "client/lib/session.h"
#include "client/predict/predictor.h"

// Call it for each frame, with the tick at which the movers are interpolated. The first call starts
// the predictor. NULL if this session does not predict.
const Prediction *session_predict(Session *session, double seen, Micros now);

// The session calls these itself.
void prediction_take_snapshot(Session *session, Micros now);
void prediction_stop(Session *session);
