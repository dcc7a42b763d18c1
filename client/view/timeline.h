// A replay's timeline.
#pragma once

#include "client/view/viewer.h"

// Those that take an input return whether it took the key or the pointer.
void timeline_draw(Viewer *viewer);
bool timeline_take_key(Viewer *viewer, uint32_t code);
bool timeline_take_mouse(Viewer *viewer, InputEvent input);
