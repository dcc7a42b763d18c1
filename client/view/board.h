// The room's state and its players.
#pragma once

#include "client/view/viewer.h"

void board_draw(Viewer *viewer);
