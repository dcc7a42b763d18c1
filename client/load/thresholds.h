// The limits that a run must keep to, as in --threshold 'latency_p99<80ms'.
#pragma once

#include "base/options.h"
#include "proto/schema/json.h"

typedef struct {
    const char *text;
    char metric[80];
    bool below, or_equal, is_share;
    double limit;
} Threshold;

typedef LIST(Threshold) Thresholds;

// Borrows the text.
bool thresholds_add(Thresholds *thresholds, const char *text, Error *error);
bool thresholds_parse(Thresholds *thresholds, const Arguments *arguments, Error *error);

// Adds to the summary their verdicts, and its `faults`: what fails the run since no threshold
// allows for it.
void thresholds_judge(const Thresholds *thresholds, json_t *summary);
