// Text on top of the world.
#pragma once

#include "client/view/viewer.h"

// `alignment` is 0 for text that starts at the point, and 1 for text that ends there.
void draw_label(Viewer *viewer, Vec pixels, double alignment, const char *text, Color color);
Color player_color(uint32_t player);
