#include "client/load/rows.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

static void add(json_t *rows, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static void add(json_t *rows, const char *label, const char *format, ...) {
    char text[2 * ERROR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    text_format_printable(text, sizeof text, format, arguments);
    va_end(arguments);
    json_array_append_new(rows, json_pack("[ss]", label, text));
}

static void add_times(json_t *rows, const char *label, const json_t *times) {
    if (json_number_at(times, "samples") == 0)
        add(rows, label, "not measured: there were no samples");
    else
        add(rows, label, "p50 %.2f ms, p99 %.2f ms, max %.2f ms", json_number_at(times, "p50"),
            json_number_at(times, "p99"), json_number_at(times, "max"));
}

static void add_bots(json_t *rows, json_t *summary) {
    char rooms[32] = "";
    if (json_number_at(summary, "rooms") > 1)
        snprintf(rooms, sizeof rooms, "%.0f rooms of ", json_number_at(summary, "rooms"));
    add(rows, "run", "%.1f s in %s%s%s", json_number_at(summary, "duration"), rooms,
        json_text_at(summary, "room"),
        json_is_true(json_object_get(summary, "interrupted")) ? ", interrupted" : "");
    Buffer mix = {0};
    const char *name;
    json_t *count;
    json_object_foreach (json_object_get(summary, "bots"), name, count)
        buffer_printf(&mix, "%s%.0f %s", mix.count ? ", " : "", json_number_value(count), name);
    add(rows, "bots", "%.0f of %.0f joined (%s)", json_number_at(summary, "joined"),
        json_number_at(summary, "clients"), buffer_text(&mix));
    list_free(&mix);
    add_times(rows, "join", json_object_get(summary, "join_ms"));
}

static void add_traffic(json_t *rows, json_t *summary) {
    double inputs = json_number_at(summary, "inputs_sent"),
           bytes = json_number_at(summary, "bytes_received"),
           seated = json_number_at(summary, "seated_seconds");
    add(rows, "inputs", "%.0f sent, %.0f a second", inputs,
        inputs / greater(json_number_at(summary, "duration"), 0.01));
    add(rows, "snapshots", "%.0f received, %.1f a second for each bot",
        json_number_at(summary, "snapshots_received"), json_number_at(summary, "snapshot_rate"));
    add(rows, "bandwidth", "%.2f MB received, %.1f kbit/s for each bot", bytes / 1e6,
        seated > 0 ? 8e-3 * bytes / seated : 0);
    add_times(rows, "latency", json_object_get(summary, "latency_ms"));
    if (json_number_at(summary, "says") > 0) {
        add(rows, "says", "%.0f sent", json_number_at(summary, "says"));
        add_times(rows, "", json_object_get(summary, "say_ms"));
    }
}

static void add_costs(json_t *rows, json_t *summary) {
    json_t *daemon = json_object_get(summary, "daemon"),
           *checked = json_object_get(summary, "checked");
    add_times(rows, "own lag", json_object_get(summary, "own_lag_ms"));
    add(rows, "own cost", "%.0f%% of a core; threads: %.0f",
        json_number_at(summary, "own_cpu_percent"), json_number_at(summary, "own_threads"));
    add_times(rows, "daemon tick", json_object_get(daemon, "tick_ms"));
    add(rows, "daemon", "%.1f ticks a second, %.0f late, %.0f%% of a core, %.1f MB",
        json_number_at(daemon, "ticks_per_second"), json_number_at(daemon, "late_ticks"),
        json_number_at(daemon, "cpu_percent"), json_number_at(daemon, "memory_mb"));
    if (json_number_at(checked, "snapshots") > 0)
        add(rows, "checked", "%.0f movers in %.0f snapshots, against the daemon",
            json_number_at(checked, "movers"), json_number_at(checked, "snapshots"));
    else
        add(rows, "checked", "nothing; that takes bots in the standing room, which hides no mover");
}

static void add_findings(json_t *rows, json_t *summary) {
    const char *name;
    json_t *item;
    json_object_foreach (json_object_get(summary, "checks"), name, item)
        add(rows, "check", "%s: %.0f passed, %.0f failed", name, json_number_at(item, "passed"),
            json_number_at(item, "failed"));
    json_object_foreach (json_object_get(summary, "counters"), name, item)
        add(rows, "counter", "%s: %.10g", name, json_number_value(item));
    add(rows, "errors", "%.0f", json_number_at(summary, "errors"));
    json_object_foreach (json_object_get(summary, "error_causes"), name, item)
        add(rows, "", "%.0f of: %s", json_number_value(item), name);
    add(rows, "rule errors", "%.0f", json_number_at(summary, "rule_errors"));
    if (json_number_at(summary, "rule_errors") > 0)
        add(rows, "", "%s",
            *json_text_at(summary, "rule_error") ? json_text_at(summary, "rule_error")
                                                 : "they are in the daemon's log");
}

static void add_comparison(json_t *rows, json_t *summary) {
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(summary, "comparison"), index, item) {
        double then = json_number_at(item, "then"), now = json_number_at(item, "now");
        char change[32] = "";
        if (then != 0)
            snprintf(change, sizeof change, " (%+.0f%%)", 100 * (now - then) / fabs(then));
        add(rows, *json_text_at(item, "change") ? json_text_at(item, "change") : "compared",
            "%s was %.10g, and is %.10g%s", json_text_at(item, "metric"), then, now, change);
    }
}

json_t *rows_describe_verdict(const json_t *verdict) {
    const char *threshold = json_text_at(verdict, "threshold");
    return json_is_null(json_object_get(verdict, "value"))
               ? json_sprintf("%s (not measured)", threshold)
               : json_sprintf("%s (it was %.10g%s)", threshold,
                              round(json_number_at(verdict, "value") * 1e3) / 1e3,
                              threshold[strlen(threshold) - 1] == '%' ? "%" : "");
}

static void add_verdicts(json_t *rows, json_t *summary) {
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(summary, "warnings"), index, item)
        add(rows, "warning", "%s", json_string_value(item));
    json_array_foreach (json_object_get(summary, "thresholds"), index, item) {
        json_t *text = rows_describe_verdict(item);
        add(rows, json_is_true(json_object_get(item, "ok")) ? "held" : "MISSED", "%s",
            json_string_value(text));
        json_decref(text);
    }
    json_array_foreach (json_object_get(summary, "faults"), index, item)
        add(rows, "FAILED", "%s", json_string_value(item));
    if (json_object_get(summary, "failure"))
        add(rows, "FAILED", "%s", json_text_at(summary, "failure"));
}

static void add_limit(json_t *rows, const json_t *limit) {
    add(rows, "limit", "%.0f players held, in %.0f rooms%s", json_number_at(limit, "players"),
        json_number_at(limit, "matches"),
        json_object_get(limit, "interrupted") ? ", when the search was cut short" : "");
    if (json_object_get(limit, "failed_at"))
        add(rows, "", "at %.0f: %s", json_number_at(limit, "failed_at"),
            json_text_at(limit, "missed"));
    add(rows, "what ran out", "%s", json_text_at(limit, "ran_out"));
}

json_t *rows_of(json_t *summary) {
    json_t *rows = json_array();
    add_bots(rows, summary);
    add_traffic(rows, summary);
    add_costs(rows, summary);
    add_findings(rows, summary);
    add_comparison(rows, summary);
    add_verdicts(rows, summary);
    if (json_object_get(summary, "limit"))
        add_limit(rows, json_object_get(summary, "limit"));
    return rows;
}

void rows_print(json_t *summary) {
    size_t index;
    json_t *rows = rows_of(summary), *row;
    json_array_foreach (rows, index, row)
        printf("%-12s %s\n", json_string_value(json_array_get(row, 0)),
               json_string_value(json_array_get(row, 1)));
    json_decref(rows);
}
