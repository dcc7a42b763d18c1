// The scenes that the daemon was started with: adding them, checking them, and putting a saved one
// into the rooms that run it. Most of its functions are in service.h.
#pragma once

#include "server/service/state.h"

// As service_read_scenes_again, for the one of that name.
bool scenes_read_again(Service *service, const char *name, Error *error);
