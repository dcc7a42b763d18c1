// --threshold 'latency_p99<80ms'
#include "client/load/thresholds.h"
#include "base/suggestion.h"
#include "base/text.h"

typedef struct {
    const char *name;
    const char *path[3]; // in the summary
    // How many samples a percentile needs to be meaningful. It is 0 for a metric that has no
    // samples to count.
    double samples_needed;
} Metric;

static const Metric metrics[] = {
    {"latency_p50", {"latency_ms", "p50"}, 20},
    {"latency_p90", {"latency_ms", "p90"}, 20},
    {"latency_p99", {"latency_ms", "p99"}, 100},
    {"latency_p999", {"latency_ms", "p999"}, 1000},
    {"latency_max", {"latency_ms", "max"}, 20},
    {"latency_mean", {"latency_ms", "mean"}, 20},
    {"join_p99", {"join_ms", "p99"}, 1},
    {"lag_p99", {"own_lag_ms", "p99"}, 100},
    {"tick_p50", {"daemon", "tick_ms", "p50"}, 20},
    {"tick_p99", {"daemon", "tick_ms", "p99"}, 100},
    {"tick_max", {"daemon", "tick_ms", "max"}, 20},
    {"tick_rate", {"daemon", "ticks_per_second"}, 0},
    {"late_ticks", {"daemon", "late_ticks"}, 0},
    {"daemon_cpu", {"daemon", "cpu_percent"}, 0},
    {"daemon_memory", {"daemon", "memory_mb"}, 0},
    {"snapshot_rate", {"snapshot_rate"}, 0},
    {"joined", {"joined"}, 0},
    {"errors", {"errors"}, 0},
    {"inputs_sent", {"inputs_sent"}, 0},
    {"snapshots_received", {"snapshots_received"}, 0},
    {"bytes_received", {"bytes_received"}, 0},
};

static bool is_time(const Metric *metric) {
    return metric->samples_needed > 0;
}

static const Metric *find_metric(const char *name, Error *error) {
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        if (strcmp(metrics[i].name, name) == 0)
            return &metrics[i];
        suggestion_offer(&suggestion, metrics[i].name);
    }
    error_set(error, ERROR_BAD_REQUEST, "--threshold: there is no metric \"%s\"; %s", name,
              suggestion_advice(&suggestion));
    return NULL;
}

static bool parse(const char *text, Threshold *threshold, Error *error) {
    size_t length = strcspn(text, "<>= ");
    const char *rest = text + length + strspn(text + length, " ");
    *threshold = (Threshold){.text = text, .below = *rest == '<'};
    if ((*rest != '<' && *rest != '>') || length >= sizeof threshold->metric)
        return fail(error, ERROR_BAD_REQUEST,
                    "--threshold: expected a metric, < or >, and a limit, such as "
                    "'latency_p99<80ms'; got \"%.64s\"",
                    text);
    text_copy(threshold->metric, length + 1, text);
    const Metric *metric = find_metric(threshold->metric, error);
    threshold->or_equal = *++rest == '=';
    rest += threshold->or_equal;
    rest += strspn(rest, " ");
    if (!metric || text_to_number(rest, &threshold->limit))
        return metric;
    if (!is_time(metric) || !text_to_seconds(rest, &threshold->limit))
        return fail(error, ERROR_BAD_REQUEST, "--threshold: %s takes %s, not \"%.64s\"",
                    metric->name, is_time(metric) ? "a time such as 80ms" : "a number", rest);
    threshold->limit = round(threshold->limit * 1e6) / 1e3;
    return true;
}

bool thresholds_parse(Run *run, Error *error) {
    list_each (setting, &run->cli->arguments.settings) {
        Threshold threshold;
        if (strcmp(setting->name, "threshold") != 0)
            continue;
        if (!parse(setting->value, &threshold, error))
            return false;
        list_push(&run->thresholds, threshold);
    }
    return true;
}

bool thresholds_judge(const Run *run, json_t *summary) {
    json_t *verdicts = json_array();
    bool all_hold = true;
    list_each (threshold, &run->thresholds) {
        const Metric *metric = find_metric(threshold->metric, &(Error){0});
        json_t *value = summary, *group = NULL;
        for (size_t i = 0; i < COUNT_OF(metric->path) && metric->path[i]; i++)
            value = json_object_get(group = value, metric->path[i]);
        // Without a single sample, zero is no measurement.
        double samples = json_number_at(group, "samples");
        bool is_measured = is_time(metric) ? samples > 0
                           : strcmp(metric->name, "snapshot_rate") == 0
                               ? run->traffic.bot_seconds > 0
                           : group != summary ? run->samples.count > 0
                                              : true;
        if (is_measured && samples < metric->samples_needed)
            json_array_append_new(
                json_object_get(summary, "warnings"),
                json_sprintf("%s rests on only %.0f samples, and needs %.0f; run for longer",
                             metric->name, samples, metric->samples_needed));
        double number = json_number_value(value), limit = threshold->limit;
        bool holds = is_measured &&
                     (number == limit ? threshold->or_equal : (number < limit) == threshold->below);
        json_array_append_new(verdicts,
                              json_pack("{ss sO? sb}", "threshold", threshold->text, "value",
                                        is_measured ? value : NULL, "ok", holds));
        all_hold &= holds;
    }
    json_object_set_new(summary, "thresholds", verdicts);
    return all_hold;
}
