// Durations in logarithmic buckets, each under 1.6% wide, from a microsecond to over an hour.
#pragma once

#include "proto/clock.h"
#include "proto/json.h"

enum { HISTOGRAM_BUCKETS = 27 * 64 };

typedef struct {
    uint64_t counts[HISTOGRAM_BUCKETS];
    uint64_t total;
    Micros sum, max;
} Histogram;

void histogram_record(Histogram *histogram, Micros duration);
void histogram_merge(Histogram *into, const Histogram *from);

// The upper end of the bucket below which this share of the durations lie. 0 if there are none.
Micros histogram_quantile(const Histogram *histogram, double share);

uint64_t histogram_count_up_to(const Histogram *histogram, Micros limit);

// [[microseconds, count], ...]: the upper end of each bucket that is not empty.
json_t *histogram_to_json(const Histogram *histogram);

// What was recorded between two of those, each duration taken as the upper end of its bucket.
void histogram_between(Histogram *histogram, const json_t *earlier, const json_t *latest);

// {p50, p90, p99, p999, max, mean}, in milliseconds.
json_t *histogram_summary(const Histogram *histogram);
