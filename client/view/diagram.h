// The free-body diagram.
#pragma once

#include "client/view/viewer.h"

void diagram_draw_arrows(Viewer *viewer);
void diagram_draw_figures(Viewer *viewer);
