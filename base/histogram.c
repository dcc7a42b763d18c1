#include "base/histogram.h"

#include "base/vec.h"

enum { STEP_BITS = 6, STEPS = 1 << STEP_BITS }; // to an octave

uint32_t histogram_bucket_of(Micros duration) {
    uint64_t value = (uint64_t)sooner(duration, UINT32_MAX);
    int shift = 63 - STEP_BITS - __builtin_clzll(value | STEPS);
    return (uint32_t)(shift * STEPS + (int)(value >> shift));
}

Micros histogram_bucket_top(uint32_t bucket) {
    uint32_t shift = bucket < STEPS ? 0 : bucket / STEPS - 1;
    return ((Micros)(bucket - shift * STEPS + 1) << shift) - 1;
}

void histogram_record(Histogram *histogram, Micros duration) {
    duration = later(duration, 0);
    histogram->counts[histogram_bucket_of(duration)]++;
    histogram->total++;
    histogram->sum += duration;
    histogram->max = later(histogram->max, duration);
}

void histogram_merge(Histogram *into, const Histogram *from) {
    for (uint32_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        into->counts[i] += from->counts[i];
    into->total += from->total;
    into->sum += from->sum;
    into->max = later(into->max, from->max);
}

Micros histogram_quantile(const Histogram *histogram, double share) {
    uint64_t wanted = (uint64_t)greater(ceil(share * (double)histogram->total), 1), seen = 0;
    for (uint32_t i = 0; i < HISTOGRAM_BUCKETS; i++) {
        seen += histogram->counts[i];
        if (seen >= wanted)
            return sooner(histogram_bucket_top(i), histogram->max);
    }
    return 0;
}

uint64_t histogram_count_up_to(const Histogram *histogram, Micros limit) {
    uint64_t count = 0;
    for (uint32_t i = 0, last = histogram_bucket_of(limit); i <= last; i++)
        count += histogram->counts[i];
    return count;
}
