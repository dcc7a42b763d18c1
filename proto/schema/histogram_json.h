// Histograms as the op `stats` gives them.
#pragma once

#include "base/histogram.h"
#include "proto/schema/json.h"

// [[microseconds, count], ...]: the upper end of each bucket that is not empty.
json_t *histogram_to_json(const Histogram *histogram);

// What was recorded between two of those, each duration taken as the upper end of its bucket.
void histogram_between(Histogram *histogram, const json_t *earlier, const json_t *latest);

// {p50, p90, p95, p99, p999, max, mean}, in milliseconds.
json_t *histogram_summary(const Histogram *histogram);
