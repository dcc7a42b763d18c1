#include "proto/histogram.h"

enum { STEP_BITS = 6, STEPS = 1 << STEP_BITS }; // to an octave

static uint32_t bucket_of(Micros duration) {
    uint64_t value = (uint64_t)sooner(duration, UINT32_MAX);
    int shift = 63 - STEP_BITS - __builtin_clzll(value | STEPS);
    return (uint32_t)(shift * STEPS + (int)(value >> shift));
}

static Micros bucket_top(uint32_t bucket) {
    uint32_t shift = bucket < STEPS ? 0 : bucket / STEPS - 1;
    return ((Micros)(bucket - shift * STEPS + 1) << shift) - 1;
}

void histogram_record(Histogram *histogram, Micros duration) {
    duration = later(duration, 0);
    histogram->counts[bucket_of(duration)]++;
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
            return sooner(bucket_top(i), histogram->max);
    }
    return 0;
}

uint64_t histogram_count_up_to(const Histogram *histogram, Micros limit) {
    uint64_t count = 0;
    for (uint32_t i = 0, last = bucket_of(limit); i <= last; i++)
        count += histogram->counts[i];
    return count;
}

json_t *histogram_to_json(const Histogram *histogram) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        if (histogram->counts[i])
            json_array_append_new(list, json_pack("[II]", (json_int_t)bucket_top(i),
                                                  (json_int_t)histogram->counts[i]));
    return list;
}

static void add_counts(Histogram *histogram, const json_t *list, int sign) {
    size_t index;
    json_t *pair;
    json_array_foreach (list, index, pair)
        histogram->counts[bucket_of(later(json_integer_value(json_array_get(pair, 0)), 0))] +=
            (uint64_t)sign * (uint32_t)json_integer_value(json_array_get(pair, 1));
}

void histogram_between(Histogram *histogram, const json_t *earlier, const json_t *latest) {
    memset(histogram, 0, sizeof *histogram);
    add_counts(histogram, latest, 1);
    add_counts(histogram, earlier, -1);
    for (uint32_t i = 0; i < HISTOGRAM_BUCKETS; i++) {
        uint64_t count = histogram->counts[i] &= UINT32_MAX;
        histogram->total += count;
        histogram->sum = (Micros)((uint64_t)histogram->sum + count * (uint64_t)bucket_top(i));
        histogram->max = count ? bucket_top(i) : histogram->max;
    }
}

json_t *histogram_summary(const Histogram *histogram) {
    static const struct {
        const char *key;
        double share;
    } quantiles[] = {{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"p999", 0.999}, {"max", 1}};

    json_t *summary = json_object();
    for (size_t i = 0; i < COUNT_OF(quantiles); i++)
        json_set_number(summary, quantiles[i].key,
                        (double)histogram_quantile(histogram, quantiles[i].share) / 1000);
    json_set_number(summary, "mean",
                    round((double)histogram->sum / greater((double)histogram->total, 1)) / 1000);
    return summary;
}
