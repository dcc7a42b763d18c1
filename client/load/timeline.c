#include "client/load/timeline.h"

#include <unistd.h>

#include "client/load/figures.h"

static double or_zero(double figure) {
    return is_set(figure) ? figure : 0;
}

static void print_progress(Run *run, Micros now) {
    const Sample *sample = &run->samples.items[run->samples.count - 1];
    bool overwrites = isatty(STDERR_FILENO);
    if (argument(&run->plan->cli->arguments, "quiet") || (run->plan->cli->json && !overwrites) ||
        now < run->next_progress)
        return;
    run->next_progress = now + 9 * SECOND / 10;
    fprintf(stderr,
            "%s%4.0f/%.0f s %5.0f bots %6.0f snap/s  p99 %5.1f ms  tick %5.2f ms  daemon %3.0f%%%s",
            overwrites ? "\r" : "", sample->time, plan_duration(run->plan), sample->seated,
            sample->snapshots, or_zero(sample->latency_p99), or_zero(sample->tick_p99),
            sample->daemon_cpu, overwrites ? "\x1b[K" : "\n");
}

void timeline_take_sample(Run *run, Micros now) {
    Monitor *monitor = &run->monitor;
    json_t *before = monitor->sampled_stats, *stats = monitor->stats,
           *ticks_so_far = json_object_get(stats, "tick_histogram");
    double seconds = growth(before, stats, "uptime");
    histogram_between(&run->ticks, json_object_get(monitor->first_stats, "tick_histogram"),
                      ticks_so_far);
    // Rates over a sliver of time at the end would be mostly noise.
    if (run->samples.count && seconds < run->samples.items[0].time / 4)
        return;
    Histogram ticks;
    histogram_between(&ticks, json_object_get(before, "tick_histogram"), ticks_so_far);
    seconds = greater(seconds, 1e-3);
    Tally *recent = &run->recent;
    uv_mutex_lock(&run->lock);
    list_push(&run->samples, (Sample){
                                 .time = to_seconds(now - run->started),
                                 .seated = run->census.seated,
                                 .inputs = (double)recent->inputs_sent / seconds,
                                 .snapshots = (double)recent->snapshots / seconds,
                                 .bytes = (double)recent->bytes / seconds,
                                 .latency_p50 = quantile_ms(&recent->latency, 0.5),
                                 .latency_p99 = quantile_ms(&recent->latency, 0.99),
                                 .lag_p99 = quantile_ms(&recent->lag, 0.99),
                                 .tick_p50 = quantile_ms(&ticks, 0.5),
                                 .tick_p99 = quantile_ms(&ticks, 0.99),
                                 .ticks = per_second(before, stats, "tick"),
                                 .daemon_cpu = 100 * per_second(before, stats, "cpu_seconds"),
                                 .daemon_memory = json_number_at(stats, "memory_bytes") / 1e6,
                             });
    tally_clear(recent);
    uv_mutex_unlock(&run->lock);
    json_decref(before);
    monitor->sampled_stats = json_incref(stats);
    print_progress(run, now);
}

json_t *timeline_describe(const Run *run) {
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
