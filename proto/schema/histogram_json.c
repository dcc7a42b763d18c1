#include "proto/schema/histogram_json.h"

json_t *histogram_to_json(const Histogram *histogram) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        if (histogram->counts[i])
            json_array_append_new(list, json_pack("[II]", (json_int_t)histogram_bucket_top(i),
                                                  (json_int_t)histogram->counts[i]));
    return list;
}

static void add_counts(Histogram *histogram, const json_t *list, int sign) {
    size_t index;
    json_t *pair;
    json_array_foreach (list, index, pair) {
        Micros top = later(json_integer_value(json_array_get(pair, 0)), 0);
        uint32_t count = (uint32_t)json_integer_value(json_array_get(pair, 1));
        histogram->counts[histogram_bucket_of(top)] += (uint64_t)sign * count;
    }
}

void histogram_between(Histogram *histogram, const json_t *earlier, const json_t *latest) {
    memset(histogram, 0, sizeof *histogram);
    add_counts(histogram, latest, 1);
    add_counts(histogram, earlier, -1);
    for (uint32_t i = 0; i < HISTOGRAM_BUCKETS; i++) {
        uint64_t count = histogram->counts[i] &= UINT32_MAX;
        histogram->total += count;
        histogram->sum =
            (Micros)((uint64_t)histogram->sum + count * (uint64_t)histogram_bucket_top(i));
        histogram->max = count ? histogram_bucket_top(i) : histogram->max;
    }
}

json_t *histogram_summary(const Histogram *histogram) {
    static const struct {
        const char *key;
        double share;
    } quantiles[] = {{"p50", 0.5},  {"p90", 0.9},    {"p95", 0.95},
                     {"p99", 0.99}, {"p999", 0.999}, {"max", 1}};

    json_t *summary = json_object();
    for (size_t i = 0; i < COUNT_OF(quantiles); i++)
        json_set_number(summary, quantiles[i].key,
                        (double)histogram_quantile(histogram, quantiles[i].share) / 1000);
    json_set_number(summary, "mean",
                    round((double)histogram->sum / greater((double)histogram->total, 1)) / 1000);
    return summary;
}
