// A run beside an earlier one.
#pragma once

#include "proto/schema/json.h"

// Reads what --json printed. NULL on an error.
json_t *compare_load(const char *path, Error *error);

// Adds `comparison` to the summary: {metric, then, now} for each figure that both have.
void compare_summaries(const json_t *earlier, json_t *summary);
