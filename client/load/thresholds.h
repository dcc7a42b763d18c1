// The limits that a run must keep to.
#pragma once

#include "client/load/run.h"

bool thresholds_parse(Run *run, Error *error);

// Adds the verdicts to the summary, and returns whether they all hold.
bool thresholds_judge(const Run *run, json_t *summary);
