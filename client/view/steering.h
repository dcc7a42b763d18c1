// Turns what the keys and the mouse hold into forces and buttons.
#pragma once

#include "client/view/viewer.h"

void steering_apply(Viewer *viewer);
