// Which part of the world is on the screen.
#pragma once

#include "client/view/viewer.h"

Vec camera_to_pixels(const Viewer *viewer, Vec metres);
Vec camera_to_metres(const Viewer *viewer, Vec pixels);
Box camera_shown(const Viewer *viewer);
void camera_pan(Viewer *viewer, Vec pixels);
void camera_zoom(Viewer *viewer, double factor, Vec pivot);
void camera_update(Viewer *viewer);
