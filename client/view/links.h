// Links. Rods, ropes, springs and rails lie under the movers, and the pins of joints on top.
#pragma once

#include "client/view/viewer.h"

void links_draw_lines(Viewer *viewer);
void links_draw_pins(Viewer *viewer);
