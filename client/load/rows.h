// A summary, for people.
#pragma once

#include "proto/schema/json.h"

// [[label, text], ...]. The text is printable.
json_t *rows_of(json_t *summary);
void rows_print(json_t *summary);

// Of one of the summary's `thresholds`. Returns a new string.
json_t *rows_describe_verdict(const json_t *verdict);
