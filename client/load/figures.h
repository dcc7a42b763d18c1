// Small sums over the daemon's `stats` and the run's histograms.
#pragma once

#include "base/histogram.h"
#include "proto/schema/json.h"

static inline double rounded(double value) {
    return round(value * 100) / 100;
}

static inline double quantile_ms(const Histogram *histogram, double share) {
    return histogram->total ? to_milliseconds(histogram_quantile(histogram, share)) : UNSET;
}

static inline double growth(json_t *from, json_t *to, const char *key) {
    return json_number_at(to, key) - json_number_at(from, key);
}

static inline double per_second(json_t *from, json_t *to, const char *key) {
    return growth(from, to, key) / greater(growth(from, to, "uptime"), 1e-3);
}
