// The run's figures.
#pragma once

#include "client/load/run.h"

void summary_take_sample(Run *run, Micros now);

json_t *summary_make(Run *run);
void summary_print(const Run *run, json_t *summary);

// [[label, text], ...], for people. The text is printable.
json_t *summary_rows(const Run *run, json_t *summary);
