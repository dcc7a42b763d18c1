// Everything that is drawn over the world.
#pragma once

#include "client/view/viewer.h"

void panels_draw(Viewer *viewer);
