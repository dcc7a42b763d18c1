// The world itself.
#pragma once

#include "client/view/viewer.h"

void draw_world(Viewer *viewer);
void draw_labels(Viewer *viewer);
