// The bots of one thread.
#pragma once

#include "client/load/run.h"

// The caller has the run's lock. The crew works until the run is over.
void crew_start(Crew *crew, Run *run, uint32_t index);
void crew_join(Crew *crew);
