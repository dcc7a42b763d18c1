// The text of a reply. `ref` may be NULL.
#pragma once

#include "proto/schema/json.h"

// Takes the reference to `results`, which may be NULL.
void answer_write_ok(uint64_t tick, json_t *results, json_t *ref, Buffer *out);
// The members of `more`, which may be NULL, are added.
void answer_write_refusal(const Error *error, json_t *more, json_t *ref, Buffer *out);
