// All that is asked of the daemon and heard from it, apart from snapshots.
#pragma once

#include "client/view/viewer.h"

void requests_update(Viewer *viewer);
void requests_free(Viewer *viewer);
void requests_send(Viewer *viewer, json_t *command);
