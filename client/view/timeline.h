// A replay's timeline.
#pragma once

#include "client/view/viewer.h"

// The two `take` functions return whether they used the input.
void timeline_draw(Viewer *viewer);
bool timeline_take_key(Viewer *viewer, uint32_t code);
bool timeline_take_mouse(Viewer *viewer, InputEvent input);
