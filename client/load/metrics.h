// The figures of a summary that have names, for thresholds and comparisons.
#pragma once

#include "proto/schema/json.h"

typedef struct {
    const char *name;
    const char *path[3]; // in the summary
    // How many samples a percentile needs to be meaningful. It is 0 for a metric that is no time.
    double samples_needed;
    const char *whole; // the key, beside its own, of what it may be a share of
    int better;        // 1 if more is better, -1 if less is, and 0 to leave it out of comparisons
} Metric;

// Ends with one that has no name.
extern const Metric metrics[];

// Also finds `check:NAME` and `counter:NAME`, which borrow `name`.
bool metric_find(const char *name, Metric *metric, Error *error);

typedef struct {
    double value; // UNSET if it was not measured
    double whole, samples;
} Reading;

Reading metric_read(const Metric *metric, const json_t *summary);
