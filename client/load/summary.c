// The run's figures: samples along the way, and the whole at the end.
#include <unistd.h>

#include "base/text.h"
#include "client/load/summary.h"

// If the tester's own lag or processor use passes these, the figures say more about it than about
// the daemon.
#define TOLERATED_LAG (10 * MILLISECOND)
#define TOLERATED_CPU 0.9

static double rounded(double value) {
    return round(value * 100) / 100;
}

static double quantile_ms(const Histogram *histogram, double share) {
    return histogram->total ? to_milliseconds(histogram_quantile(histogram, share)) : UNSET;
}

static double or_zero(double figure) {
    return is_set(figure) ? figure : 0;
}

static double growth(json_t *from, json_t *to, const char *key) {
    return json_number_at(to, key) - json_number_at(from, key);
}

static double per_second(json_t *from, json_t *to, const char *key) {
    return growth(from, to, key) / greater(growth(from, to, "uptime"), 1e-3);
}

static void print_progress(Run *run, Micros now) {
    const Sample *sample = &run->samples.items[run->samples.count - 1];
    bool overwrites = isatty(STDERR_FILENO);
    if (argument(&run->cli->arguments, "quiet") || (run->cli->json && !overwrites) ||
        now < run->next_progress)
        return;
    run->next_progress = now + 9 * SECOND / 10;
    fprintf(stderr,
            "%s%4.0f/%.0f s %5.0f bots %6.0f snap/s  p99 %5.1f ms  tick %5.2f ms  daemon %3.0f%%%s",
            overwrites ? "\r" : "", sample->time, run->duration, sample->seated, sample->snapshots,
            or_zero(sample->latency_p99), or_zero(sample->tick_p99), sample->daemon_cpu,
            overwrites ? "\x1b[K" : "\n");
}

void summary_take_sample(Run *run, Micros now) {
    Monitor *monitor = &run->monitor;
    json_t *before = monitor->sampled_stats, *stats = monitor->stats,
           *ticks_so_far = json_object_get(stats, "tick_histogram");
    double seconds = growth(before, stats, "uptime");
    const Traffic *traffic = &run->traffic, *earlier = &run->sampled_traffic;
    histogram_between(&run->ticks, json_object_get(monitor->first_stats, "tick_histogram"),
                      ticks_so_far);
    // Rates over a sliver of time at the end would be mostly noise.
    if (run->samples.count && seconds < run->samples.items[0].time / 4)
        return;
    Histogram ticks;
    histogram_between(&ticks, json_object_get(before, "tick_histogram"), ticks_so_far);
    seconds = greater(seconds, 1e-3);
    list_push(&run->samples,
              (Sample){
                  .time = to_seconds(now - run->started),
                  .seated = run->seated,
                  .inputs = (double)(traffic->inputs_sent - earlier->inputs_sent) / seconds,
                  .snapshots = (double)(traffic->snapshots - earlier->snapshots) / seconds,
                  .bytes = (double)(traffic->bytes - earlier->bytes) / seconds,
                  .latency_p50 = quantile_ms(&run->recent_latency, 0.5),
                  .latency_p99 = quantile_ms(&run->recent_latency, 0.99),
                  .lag_p99 = quantile_ms(&run->recent_lag, 0.99),
                  .tick_p50 = quantile_ms(&ticks, 0.5),
                  .tick_p99 = quantile_ms(&ticks, 0.99),
                  .ticks = per_second(before, stats, "tick"),
                  .daemon_cpu = 100 * per_second(before, stats, "cpu_seconds"),
                  .daemon_memory = json_number_at(stats, "memory_bytes") / 1e6,
              });
    run->sampled_traffic = *traffic;
    memset(&run->recent_latency, 0, sizeof(Histogram));
    memset(&run->recent_lag, 0, sizeof(Histogram));
    json_decref(before);
    monitor->sampled_stats = json_incref(stats);
    print_progress(run, now);
}

static json_t *summarise(const Histogram *times) {
    json_t *summary = histogram_summary(times);
    json_set_whole(summary, "samples", times->total);
    return summary;
}

static json_t *describe_daemon(const Run *run) {
    json_t *first = run->monitor.first_stats, *last = run->monitor.sampled_stats;
    return json_pack("{so sf sf sf sf sf sf}", "tick_ms", summarise(&run->ticks),
                     "ticks_per_second", rounded(per_second(first, last, "tick")), "late_ticks",
                     growth(first, last, "late_ticks"), "dropped_ticks",
                     growth(first, last, "dropped_ticks"), "slowdowns",
                     growth(first, last, "slowdowns"), "cpu_percent",
                     rounded(100 * per_second(first, last, "cpu_seconds")), "memory_mb",
                     rounded(run->peak_memory / 1e6));
}

static json_t *list_samples(const Run *run) {
    json_t *list = json_array();
    list_each (sample, &run->samples) {
        const struct {
            const char *key;
            double value;
        } figures[] = {
            {"time", rounded(sample->time)},
            {"bots", sample->seated},
            {"inputs", round(sample->inputs)},
            {"snapshots", round(sample->snapshots)},
            {"bytes", round(sample->bytes)},
            {"latency_p50", rounded(sample->latency_p50)},
            {"latency_p99", rounded(sample->latency_p99)},
            {"lag_p99", rounded(sample->lag_p99)},
            {"tick_p50", sample->tick_p50},
            {"tick_p99", sample->tick_p99},
            {"ticks", rounded(sample->ticks)},
            {"daemon_cpu", rounded(sample->daemon_cpu)},
            {"daemon_memory", rounded(sample->daemon_memory)},
        };

        json_t *object = json_object(), *unmeasured = json_array();
        for (size_t i = 0; i < COUNT_OF(figures); i++) {
            json_set_number(object, figures[i].key, or_zero(figures[i].value));
            if (!is_set(figures[i].value))
                json_array_append_new(unmeasured, json_string(figures[i].key));
        }
        json_object_set_new(object, "unmeasured", unmeasured);
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *list_warnings(const Run *run, double cpu) {
    json_t *warnings = json_array();
    if (histogram_quantile(&run->lag, 0.99) > TOLERATED_LAG || cpu > TOLERATED_CPU)
        json_array_append_new(
            warnings, json_sprintf("the load tester itself was a bottleneck: it used %.0f%% of a "
                                   "core and was %.1f ms late at p99, which the latency includes",
                                   100 * cpu, quantile_ms(&run->lag, 0.99)));
    if (run->latency.total && run->latency.total < 100)
        json_array_append_new(warnings,
                              json_sprintf("latency has only %.0f samples, too few for a p99",
                                           (double)run->latency.total));
    if (run->unconfirmed)
        json_array_append_new(
            warnings,
            json_sprintf(
                "%.0f inputs never showed in a snapshot; they count with the time that they waited",
                (double)run->unconfirmed));
    return warnings;
}

json_t *summary_make(Run *run) {
    double seconds = greater(to_seconds(run->stopped - run->started), 1e-3),
           cpu = run->cpu_used / seconds, errors = 0;
    const char *cause;
    json_t *count, *bots = json_object();
    json_object_foreach (run->errors, cause, count)
        errors += json_number_value(count);
    list_each (behaviour, &run->behaviours)
        json_set_number(bots, behaviour->name,
                        json_number_at(bots, behaviour->name) + behaviour->count);
    json_t *summary = json_pack("{ss sf sb sf so sf sf sf sO}", "room", run->room, "duration",
                                rounded(seconds), "interrupted", cli_interrupted != 0, "clients",
                                run->clients, "bots", bots, "joined", (double)run->joined, "joins",
                                (double)run->joins, "errors", errors, "error_causes", run->errors);
    json_set_whole(summary, "rooms", json_object_size(run->rooms));
    json_object_set_new(summary, "join_ms", summarise(&run->join_times));
    json_set_whole(summary, "inputs_sent", run->traffic.inputs_sent);
    json_set_whole(summary, "inputs_unconfirmed", run->unconfirmed);
    json_set_whole(summary, "snapshots_received", run->traffic.snapshots);
    json_set_number(
        summary, "snapshot_rate",
        rounded((double)run->traffic.snapshots / greater(run->traffic.bot_seconds, 1e-3)));
    json_set_whole(summary, "bytes_received", run->traffic.bytes);
    json_set_whole(summary, "gaps", run->gaps);
    json_object_update_new(
        summary, json_pack("{so so sf s{sfsf} so so so}", "latency_ms", summarise(&run->latency),
                           "own_lag_ms", summarise(&run->lag), "own_cpu_percent",
                           rounded(100 * cpu), "checked", "snapshots", (double)run->audits,
                           "movers", (double)run->audited_movers, "daemon", describe_daemon(run),
                           "warnings", list_warnings(run, cpu), "timeline", list_samples(run)));
    if (*run->failure)
        json_set_text(summary, "failure", run->failure);
    return summary;
}

static void add_row(json_t *rows, const char *label, json_t *text) {
    json_array_append_new(rows, json_pack("[so]", label, text));
}

static json_t *describe_times(json_t *times) {
    if (json_number_at(times, "samples") == 0)
        return json_string("not measured: there were no samples");
    return json_sprintf("p50 %.2f ms, p99 %.2f ms, max %.2f ms", json_number_at(times, "p50"),
                        json_number_at(times, "p99"), json_number_at(times, "max"));
}

static void add_verdict_rows(json_t *rows, json_t *summary) {
    const char *cause;
    size_t index;
    json_t *item;
    add_row(rows, "errors", json_sprintf("%.0f", json_number_at(summary, "errors")));
    json_object_foreach (json_object_get(summary, "error_causes"), cause, item)
        add_row(rows, "", json_sprintf("%.0f of: %s", json_number_value(item), cause));
    json_array_foreach (json_object_get(summary, "warnings"), index, item)
        add_row(rows, "warning", json_incref(item));
    json_array_foreach (json_object_get(summary, "thresholds"), index, item)
        add_row(rows, json_is_true(json_object_get(item, "ok")) ? "held" : "MISSED",
                json_is_null(json_object_get(item, "value"))
                    ? json_sprintf("%s (not measured)", json_text_at(item, "threshold"))
                    : json_sprintf("%s (it was %.10g)", json_text_at(item, "threshold"),
                                   json_number_at(item, "value")));
    if (json_object_get(summary, "failure"))
        add_row(rows, "FAILED", json_incref(json_object_get(summary, "failure")));
}

json_t *summary_rows(const Run *run, json_t *summary) {
    json_t *rows = json_array(), *daemon = json_object_get(summary, "daemon");
    double seconds = greater(json_number_at(summary, "duration"), 0.01),
           bytes = (double)run->traffic.bytes;
    Buffer mix = {0};
    char name[128];
    list_each (behaviour, &run->behaviours)
        buffer_printf(&mix, "%s%u %s", mix.count ? ", " : "", behaviour->count,
                      text_make_printable(name, sizeof name, behaviour->name));
    if (json_object_size(run->rooms) > 1)
        snprintf(name, sizeof name, "%zu rooms of %s", json_object_size(run->rooms),
                 text_make_printable((Name){0}, sizeof(Name), run->room));
    else
        text_make_printable(name, sizeof name, run->room);
    add_row(rows, "run",
            json_sprintf("%.1f s in %s%s", seconds, name, cli_interrupted ? ", interrupted" : ""));
    add_row(rows, "bots",
            json_sprintf("%.0f of %.0f joined (%s)", (double)run->joined, run->clients,
                         buffer_text(&mix)));
    list_free(&mix);
    add_row(rows, "join", describe_times(json_object_get(summary, "join_ms")));
    add_row(rows, "inputs",
            json_sprintf("%.0f sent, %.0f a second", (double)run->traffic.inputs_sent,
                         (double)run->traffic.inputs_sent / seconds));
    add_row(rows, "snapshots",
            json_sprintf("%.0f received, %.1f a second for each bot",
                         (double)run->traffic.snapshots, json_number_at(summary, "snapshot_rate")));
    add_row(rows, "bandwidth",
            json_sprintf("%.2f MB received, %.1f kbit/s for each bot", bytes / 1e6,
                         8e-3 * bytes / greater(run->traffic.bot_seconds, 1)));
    add_row(rows, "latency", describe_times(json_object_get(summary, "latency_ms")));
    add_row(rows, "own lag", describe_times(json_object_get(summary, "own_lag_ms")));
    add_row(rows, "daemon tick", describe_times(json_object_get(daemon, "tick_ms")));
    add_row(rows, "daemon",
            json_sprintf(
                "%.1f ticks a second, %.0f late, %.0f%% of a core, %.1f MB",
                json_number_at(daemon, "ticks_per_second"), json_number_at(daemon, "late_ticks"),
                json_number_at(daemon, "cpu_percent"), json_number_at(daemon, "memory_mb")));
    add_row(rows, "checked",
            json_sprintf("%.0f movers in %.0f snapshots, against the daemon",
                         (double)run->audited_movers, (double)run->audits));
    add_verdict_rows(rows, summary);
    return rows;
}

void summary_print(const Run *run, json_t *summary) {
    size_t index;
    json_t *rows = summary_rows(run, summary), *row;
    json_array_foreach (rows, index, row)
        printf("%-12s %s\n", json_string_value(json_array_get(row, 0)),
               json_string_value(json_array_get(row, 1)));
    json_decref(rows);
}
