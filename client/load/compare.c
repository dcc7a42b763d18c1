#include "client/load/compare.h"

#include "client/load/metrics.h"

// A smaller change is within what two equal runs differ by.
#define NOTABLE 0.1

json_t *compare_load(const char *path, Error *error) {
    json_error_t problem;
    json_t *earlier = json_load_file(path, 0, &problem);
    if (json_object_get(earlier, "latency_ms"))
        return earlier;
    error_set(error, ERROR_BAD_REQUEST,
              "--compare: %.200s is not what jostle load --json prints%s%s", path,
              earlier ? "" : ": ", earlier ? "" : problem.text);
    json_decref(earlier);
    return NULL;
}

static void add(json_t *rows, const char *name, double then, double now, int better) {
    if (!is_set(then) || !is_set(now))
        return;
    json_t *row = json_pack("{sssfsf}", "metric", name, "then", then, "now", now);
    if (better && fabs(now - then) > NOTABLE * fabs(then))
        json_set_text(row, "change", (now > then) == (better > 0) ? "better" : "worse");
    json_array_append_new(rows, row);
}

// A counter that a run never added to is not in its summary, and stands at zero.
static void add_counters(json_t *rows, json_t *then, json_t *now) {
    const char *name;
    json_t *count;
    json_object_foreach (now, name, count)
        add(rows, name, json_number_at(then, name), json_number_value(count), 0);
    json_object_foreach (then, name, count)
        if (!json_object_get(now, name))
            add(rows, name, json_number_value(count), 0, 0);
}

void compare_summaries(const json_t *earlier, json_t *summary) {
    json_t *rows = json_array(),
           *limits[] = {json_object_get(earlier, "limit"), json_object_get(summary, "limit")};
    if (limits[0] && limits[1])
        add(rows, "players", json_number_at(limits[0], "players"),
            json_number_at(limits[1], "players"), 1);
    for (const Metric *metric = metrics; metric->name; metric++)
        if (metric->better)
            add(rows, metric->name, metric_read(metric, earlier).value,
                metric_read(metric, summary).value, metric->better);
    add_counters(rows, json_object_get(earlier, "counters"), json_object_get(summary, "counters"));
    json_object_set_new(summary, "comparison", rows);
    if (json_number_at(earlier, "clients") != json_number_at(summary, "clients") && !limits[1])
        json_array_append_new(
            json_object_get(summary, "warnings"),
            json_sprintf("the earlier run had %.0f bots", json_number_at(earlier, "clients")));
}
