#include "client/load/metrics.h"

#include "base/suggestion.h"

// clang-format off
const Metric metrics[] = {
    {"latency_p50",   {"latency_ms", "p50"},   20,   .better = -1},
    {"latency_p90",   {"latency_ms", "p90"},   20,   .better = 0},
    {"latency_p95",   {"latency_ms", "p95"},   20,   .better = -1},
    {"latency_p99",   {"latency_ms", "p99"},   100,  .better = -1},
    {"latency_p999",  {"latency_ms", "p999"},  1000, .better = 0},
    {"latency_max",   {"latency_ms", "max"},   20,   .better = 0},
    {"latency_mean",  {"latency_ms", "mean"},  20,   .better = 0},
    {"join_p99",      {"join_ms", "p99"},      1,    .better = -1},
    {"say_p50",       {"say_ms", "p50"},       20,   .better = 0},
    {"say_p99",       {"say_ms", "p99"},       100,  .better = -1},
    {"lag_p99",       {"own_lag_ms", "p99"},   100,  .better = 0},
    {"tick_p50",      {"daemon", "tick_ms", "p50"}, 20,  .better = -1},
    {"tick_p99",      {"daemon", "tick_ms", "p99"}, 100, .better = -1},
    {"tick_max",      {"daemon", "tick_ms", "max"}, 20,  .better = 0},
    {"tick_rate",     {"daemon", "ticks_per_second"}, .better = 1},
    {"late_ticks",    {"daemon", "late_ticks"},  .whole = "ticks", .better = -1},
    {"daemon_cpu",    {"daemon", "cpu_percent"}, .better = -1},
    {"daemon_memory", {"daemon", "memory_mb"},   .better = -1},
    {"snapshot_rate", {"snapshot_rate"},  .better = 1},
    {"joined",        {"joined"},         .whole = "clients", .better = 1},
    {"errors",        {"errors"},         .whole = "attempts", .better = -1},
    {"rule_errors",   {"rule_errors"},    .better = -1},
    {"checks_failed", {"checks_failed"},  .whole = "checks_made", .better = -1},
    {"says",               {"says"},               .better = 0},
    {"inputs_sent",        {"inputs_sent"},        .better = 0},
    {"snapshots_received", {"snapshots_received"}, .better = 0},
    {"bytes_received",     {"bytes_received"},     .better = -1},
    {0},
};

// clang-format on

static const char *after(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

bool metric_find(const char *name, Metric *metric, Error *error) {
    if (after(name, "check:")) {
        *metric = (Metric){name, {"checks", after(name, "check:"), "passed"}, .whole = "made"};
        return true;
    }
    if (after(name, "counter:")) {
        *metric = (Metric){name, .path = {"counters", after(name, "counter:")}};
        return true;
    }
    Suggestion suggestion = {.typed = name};
    for (const Metric *each = metrics; each->name; each++) {
        *metric = *each;
        if (strcmp(each->name, name) == 0)
            return true;
        suggestion_offer(&suggestion, each->name);
    }
    return fail(error, ERROR_BAD_REQUEST, "there is no metric \"%s\"; %s", name,
                suggestion_advice(&suggestion));
}

// For a figure that is no time. A counter starts at zero, so it need not be there.
static bool is_measured(const char *section, const json_t *value, const json_t *summary) {
    if (strcmp(section, "snapshot_rate") == 0)
        return json_number_at(summary, "snapshots_received") > 0 ||
               json_number_at(summary, "bot_seconds") > 0;
    if (strcmp(section, "daemon") == 0)
        return json_array_size(json_object_get(summary, "timeline")) > 0;
    return value || strcmp(section, "counters") == 0;
}

Reading metric_read(const Metric *metric, const json_t *summary) {
    const char *section = metric->path[0];
    const json_t *group = summary, *value = json_object_get(summary, section);
    for (size_t i = 1; i < COUNT_OF(metric->path) && metric->path[i]; i++)
        value = json_object_get(group = value, metric->path[i]);
    double samples = json_number_at(group, "samples");
    bool is_known =
        metric->samples_needed > 0 ? value && samples > 0 : is_measured(section, value, summary);
    return (Reading){is_known ? json_number_value(value) : UNSET,
                     metric->whole ? json_number_at(group, metric->whole) : 0, samples};
}
