// A summary as JUnit XML, for CI: a test case for the run, and one for each threshold and check.
#pragma once

#include "proto/schema/json.h"

void junit_write(json_t *summary, Buffer *out);
