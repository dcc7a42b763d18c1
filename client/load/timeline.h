// The run's figures along the way.
#pragma once

#include "client/load/run.h"

// For the monitor's latest `stats`. It shows the progress too.
void timeline_take_sample(Run *run, Micros now);
json_t *timeline_describe(const Run *run);
