// What went wrong in a run.
#pragma once

#include "client/load/run.h"

// Counts one more error with this cause.
void run_error(Run *run, const char *cause);

// Ends the run as a failed one.
void run_fail(Run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));
