// A mover's outline, whether it is a disc or has a shape.
#pragma once

#include "client/view/viewer.h"

// How far outside it a point of the world is; negative inside.
double outline_gap(const JostleMover *mover, Vec point);

// How far it reaches above its centre.
double outline_height(const JostleMover *mover);

// Whether its shape is one circle.
bool outline_is_circle(const JostleMover *mover);

// For a mover with a shape.
void outline_fill(Viewer *viewer, const JostleMover *mover, Color color);

// Round parts are traced `margin` pixels outside themselves.
void outline_trace(Viewer *viewer, const JostleMover *mover, double margin, Color color,
                   int spacing);
