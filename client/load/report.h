// The summary as a page of HTML.
#pragma once

#include "client/load/run.h"

void report_write(const Run *run, json_t *summary, Buffer *out);
