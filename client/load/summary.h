// A run's figures at its end, and its verdict. Everything that is printed or written is made from
// these, and --json prints them as they are.
#pragma once

#include "client/load/run.h"

json_t *summary_make(const Run *run);

// The exit status that it calls for.
int summary_status(const json_t *summary);
