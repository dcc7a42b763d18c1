// --threshold 'latency_p99<80ms'
#include "client/load/run.h"
#include "proto/text.h"

typedef struct {
    const char *name;
    const char *path[3]; // in the summary
    bool is_time;
} Metric;

static const Metric metrics[] = {
    {"latency_p50", {"latency_ms", "p50"}, true},
    {"latency_p90", {"latency_ms", "p90"}, true},
    {"latency_p99", {"latency_ms", "p99"}, true},
    {"latency_p999", {"latency_ms", "p999"}, true},
    {"latency_max", {"latency_ms", "max"}, true},
    {"latency_mean", {"latency_ms", "mean"}, true},
    {"lag_p99", {"own_lag_ms", "p99"}, true},
    {"tick_p50", {"daemon", "tick_ms", "p50"}, true},
    {"tick_p99", {"daemon", "tick_ms", "p99"}, true},
    {"tick_max", {"daemon", "tick_ms", "max"}, true},
    {"tick_rate", {"daemon", "ticks_per_second"}, false},
    {"late_ticks", {"daemon", "late_ticks"}, false},
    {"daemon_cpu", {"daemon", "cpu_percent"}, false},
    {"daemon_memory", {"daemon", "memory_mb"}, false},
    {"snapshot_rate", {"snapshot_rate"}, false},
    {"joined", {"joined"}, false},
    {"errors", {"errors"}, false},
    {"inputs_sent", {"inputs_sent"}, false},
    {"snapshots_received", {"snapshots_received"}, false},
    {"bytes_received", {"bytes_received"}, false},
};

static const Metric *find_metric(const char *name, Fault *fault) {
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        if (strcmp(metrics[i].name, name) == 0)
            return &metrics[i];
        suggestion_offer(&suggestion, metrics[i].name);
    }
    fault_set(fault, FAULT_BAD_REQUEST,
              "--threshold: there is no metric \"%s\"; did you mean \"%s\"?", name,
              suggestion.nearest);
    return NULL;
}

static bool parse(const char *text, Threshold *threshold, Fault *fault) {
    size_t length = strcspn(text, "<>= ");
    const char *rest = text + length + strspn(text + length, " ");
    *threshold = (Threshold){.text = text, .below = *rest == '<'};
    if ((*rest != '<' && *rest != '>') || length >= sizeof threshold->metric)
        return fail(fault, FAULT_BAD_REQUEST,
                    "--threshold: expected a metric, < or >, and a limit, such as "
                    "'latency_p99<80ms'; got \"%.64s\"",
                    text);
    text_copy(threshold->metric, length + 1, text);
    const Metric *metric = find_metric(threshold->metric, fault);
    threshold->or_equal = *++rest == '=';
    rest += threshold->or_equal;
    rest += strspn(rest, " ");
    if (!metric || text_to_number(rest, &threshold->limit))
        return metric;
    if (!metric->is_time || !text_to_seconds(rest, &threshold->limit))
        return fail(fault, FAULT_BAD_REQUEST, "--threshold: %s takes %s, not \"%.64s\"",
                    metric->name, metric->is_time ? "a time such as 80ms" : "a number", rest);
    threshold->limit = round(threshold->limit * 1e6) / 1e3;
    return true;
}

bool thresholds_parse(Run *run, Fault *fault) {
    list_each (setting, &run->cli->arguments.settings) {
        Threshold threshold;
        if (strcmp(setting->name, "threshold") != 0)
            continue;
        if (!parse(setting->value, &threshold, fault))
            return false;
        list_push(&run->thresholds, threshold);
    }
    return true;
}

bool thresholds_judge(const Run *run, json_t *summary) {
    json_t *verdicts = json_array();
    bool all_hold = true;
    list_each (threshold, &run->thresholds) {
        const Metric *metric = find_metric(threshold->metric, &(Fault){0});
        json_t *value = summary;
        for (size_t i = 0; i < COUNT_OF(metric->path) && metric->path[i]; i++)
            value = json_object_get(value, metric->path[i]);
        // Without a single input, a latency of zero is no measurement.
        bool is_measured = value && (strncmp(metric->name, "latency", strlen("latency")) != 0 ||
                                     run->latency.total);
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
