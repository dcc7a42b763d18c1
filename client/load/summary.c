#include "client/load/summary.h"

#include "base/text.h"
#include "client/load/figures.h"
#include "client/load/timeline.h"

// If the tester's own lag or processor use passes these, the figures say more about it than about
// the daemon.
#define TOLERATED_LAG (10 * MILLISECOND)
#define TOLERATED_CPU 0.9

static json_t *summarise(const Histogram *times) {
    json_t *summary = histogram_summary(times);
    json_set_whole(summary, "samples", times->total);
    return summary;
}

static json_t *bounds_hit(json_t *first, json_t *last) {
    json_t *hit = json_object(), *before = json_object_get(first, "bounds"), *count;
    const char *bound;
    json_object_foreach (json_object_get(last, "bounds"), bound, count)
        if (json_number_value(count) > json_number_at(before, bound))
            json_set_number(hit, bound, json_number_value(count) - json_number_at(before, bound));
    return hit;
}

static json_t *describe_daemon(const Run *run) {
    json_t *first = run->monitor.first_stats, *last = run->monitor.sampled_stats,
           *daemon = json_pack("{so so}", "tick_ms", summarise(&run->ticks), "bounds",
                               bounds_hit(first, last));
    json_set_number(daemon, "ticks_per_second", rounded(per_second(first, last, "tick")));
    static const char *const counts[] = {"ticks", "late_ticks", "dropped_ticks", "slowdowns"};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        json_set_number(daemon, counts[i], growth(first, last, counts[i]));
    json_set_number(daemon, "cpu_percent", rounded(100 * per_second(first, last, "cpu_seconds")));
    json_set_number(daemon, "threads", greater(json_number_at(last, "threads"), 1));
    json_set_number(daemon, "memory_mb", rounded(run->peak_memory / 1e6));
    return daemon;
}

static json_t *count_behaviours(const Run *run) {
    json_t *bots = json_object();
    list_each (behaviour, &run->plan->behaviours) {
        double count = 0;
        list_each (dealt, &run->behaviours)
            count += *dealt == behaviour;
        tally_count(&bots, behaviour->name, count, SIZE_MAX);
    }
    return bots;
}

static void add_bots(json_t *summary, const Run *run) {
    const Tally *total = &run->total;
    json_set_number(summary, "clients", run->behaviours.count);
    json_object_set_new(summary, "bots", count_behaviours(run));
    json_set_number(summary, "joined", (double)total->joined);
    json_set_number(summary, "joins", (double)total->joins);
    json_set_whole(summary, "most_seated", run->most_seated);
    json_set_whole(summary, "rooms", json_object_size(total->rooms));
    json_object_set_new(summary, "join_ms", summarise(&total->join_times));
}

static void add_traffic(json_t *summary, const Tally *total) {
    json_set_whole(summary, "inputs_sent", total->inputs_sent);
    json_set_whole(summary, "inputs_unconfirmed", total->unconfirmed);
    json_set_whole(summary, "snapshots_received", total->snapshots);
    json_set_number(summary, "seated_seconds", rounded(total->seated_seconds));
    json_set_number(summary, "bot_seconds", rounded(total->bot_seconds));
    json_set_number(summary, "snapshot_rate",
                    rounded((double)total->snapshots / greater(total->bot_seconds, 1e-3)));
    json_set_whole(summary, "bytes_received", total->bytes);
    json_set_whole(summary, "gaps", total->gaps);
    json_object_set_new(summary, "latency_ms", summarise(&total->latency));
    json_set_whole(summary, "says", total->says);
    json_object_set_new(summary, "say_ms", summarise(&total->say_times));
    json_object_set_new(summary, "checked",
                        json_pack("{sfsf}", "snapshots", (double)total->audits, "movers",
                                  (double)total->audited_movers));
}

static json_t *or_empty(json_t *counts) {
    return counts ? json_incref(counts) : json_object();
}

static void add_findings(json_t *summary, const Run *run) {
    const Tally *total = &run->total;
    const Monitor *monitor = &run->monitor;
    json_set_whole(summary, "attempts", total->attempts);
    json_set_number(summary, "errors", tally_sum(total->errors));
    json_object_set_new(summary, "error_causes", or_empty(total->errors));
    json_set_number(summary, "rule_errors",
                    growth(monitor->first_stats, monitor->stats, "rule_errors"));
    if (*monitor->rule_error)
        json_set_text(summary, "rule_error", monitor->rule_error);
    json_t *checks = json_object(), *passed;
    const char *name;
    json_object_foreach (total->passed, name, passed) {
        double failed = json_number_at(total->failed, name);
        json_object_set_new(checks, name,
                            json_pack("{sOsfsf}", "passed", passed, "failed", failed, "made",
                                      json_number_value(passed) + failed));
    }
    json_object_set_new(summary, "checks", checks);
    json_set_number(summary, "checks_made", tally_sum(total->passed) + tally_sum(total->failed));
    json_set_number(summary, "checks_failed", tally_sum(total->failed));
    json_object_set_new(summary, "counters", or_empty(total->counters));
}

static void add_own_cost(json_t *summary, const Run *run, double seconds) {
    const Tally *total = &run->total;
    double busiest = run->census.cpu_seconds / seconds;
    bool is_limit =
        histogram_quantile(&total->lag, 0.99) > TOLERATED_LAG || busiest > TOLERATED_CPU;
    json_object_set_new(summary, "own_lag_ms", summarise(&total->lag));
    json_set_number(summary, "own_cpu_percent", rounded(100 * run->cpu_used / seconds));
    json_set_whole(summary, "own_threads", run->crews.count);
    json_object_set_new(summary, "own_limit", json_boolean(is_limit));
    if (is_limit)
        json_array_append_new(
            json_object_get(summary, "warnings"),
            json_sprintf(
                "the load tester itself was a bottleneck: its busiest thread used %.0f%% of "
                "a core, and it was %.1f ms late at p99, which the latency includes",
                100 * busiest, total->lag.total ? quantile_ms(&total->lag, 0.99) : 0));
}

static json_t *list_warnings(const Tally *total) {
    json_t *warnings = json_array();
    if (total->latency.total && total->latency.total < 100)
        json_array_append_new(warnings,
                              json_sprintf("latency has only %.0f samples, too few for a p99",
                                           (double)total->latency.total));
    if (total->unconfirmed)
        json_array_append_new(
            warnings,
            json_sprintf(
                "%.0f inputs never showed in a snapshot; they count with the time that they waited",
                (double)total->unconfirmed));
    return warnings;
}

json_t *summary_make(const Run *run) {
    double seconds = greater(to_seconds(run->stopped - run->started), 1e-3);
    json_t *summary =
        json_pack("{ss sf sb so}", "room", run->room, "duration", rounded(seconds), "interrupted",
                  cli_interrupted != 0, "warnings", list_warnings(&run->total));
    add_bots(summary, run);
    add_findings(summary, run);
    add_traffic(summary, &run->total);
    add_own_cost(summary, run, seconds);
    json_object_set_new(summary, "daemon", describe_daemon(run));
    json_object_set_new(summary, "timeline", timeline_describe(run));
    if (*run->total.failure)
        json_set_text(summary, "failure", run->total.failure);
    thresholds_judge(&run->plan->thresholds, summary);
    json_object_set_new(summary, "ok", json_boolean(summary_status(summary) == EXIT_SUCCESS));
    return summary;
}

int summary_status(const json_t *summary) {
    if (json_object_get(summary, "failure"))
        return EXIT_REFUSED;
    size_t index;
    json_t *verdict;
    json_array_foreach (json_object_get(summary, "thresholds"), index, verdict)
        if (json_is_false(json_object_get(verdict, "ok")))
            return EXIT_THRESHOLD;
    return json_array_size(json_object_get(summary, "faults")) ? EXIT_REFUSED : EXIT_SUCCESS;
}
