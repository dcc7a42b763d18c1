// Steps the islands that have links.
#pragma once

#include "physics/world.h"

// Takes the substepped movers through the tick. The sweep runs within each substep, so that the
// links feel every impact, and it has reached the end of the tick when this returns.
void substeps_run(World *world);
void substeps_free(World *world);
