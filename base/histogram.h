// Durations in logarithmic buckets, each under 1.6% wide, from a microsecond to over an hour.
#pragma once

#include "base/clock.h"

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

uint32_t histogram_bucket_of(Micros duration);

// The longest duration that falls in a bucket.
Micros histogram_bucket_top(uint32_t bucket);
