// What the keys and the mouse do. steering.h sends on what they hold.
#pragma once

#include "client/view/viewer.h"

void controls_take(Viewer *viewer, InputEvent input);
void controls_let_go(Viewer *viewer);
