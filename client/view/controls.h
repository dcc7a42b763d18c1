// What the keys and the mouse do.
#pragma once

#include "client/view/viewer.h"

void controls_take(Viewer *viewer, InputEvent input);
void controls_apply(Viewer *viewer);
void controls_let_go(Viewer *viewer);
