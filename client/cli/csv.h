// Movers as CSV.
#pragma once

#include "proto/schema/json.h"

void csv_write_text(Buffer *out, const char *text);

// A row for each mover in a reply to `get`, or in each sample of a reply to `step`.
void csv_print_movers(json_t *reply);
