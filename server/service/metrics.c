// The daemon's figures in Prometheus's text format.
#include <inttypes.h>

#include "base/text.h"
#include "server/service/stats.h"

// Each takes its value from the reply to `stats`, and is left out if that has none.
static const struct {
    const char *key, *name, *help;
} metrics[] = {
    {"uptime", "uptime_seconds", "Time since the daemon started."},
    {"threads", "threads", "Threads on which rooms run."},
    {"rooms", "rooms", "Open rooms."},
    {"matches", "matches", "Those of them that players opened."},
    {"room_memory_bytes", "rooms_memory_bytes", "An estimate of what all the rooms hold."},
    {"room_memory_limit", "rooms_memory_limit_bytes", "What all the rooms may hold."},
    {"overloaded_rooms", "overloaded_rooms", "Rooms that cannot keep their rate."},
    {"movers", "movers", "Movers in all rooms."},
    {"awake", "awake_movers", "Movers that are not asleep."},
    {"players", "players", "Players and spectators in all rooms."},
    {"connections", "clients", "Connections that were heard from lately."},
    {"ticks", "ticks_total", "Ticks run."},
    {"late_ticks", "late_ticks_total", "Ticks that began after the next was due."},
    {"dropped_ticks", "dropped_ticks_total", "Ticks given up under overload."},
    {"messages_received", "received_messages_total", "Messages from clients."},
    {"bytes_received", "received_bytes_total", "Bytes of messages from clients."},
    {"messages_sent", "sent_messages_total", "Messages to clients."},
    {"bytes_sent", "sent_bytes_total", "Bytes of messages to clients."},
    {"sends_failed", "failed_sends_total", "Messages that a transport could not take."},
    {"inputs", "inputs_total", "Binary inputs taken."},
    {"inputs_ignored", "ignored_inputs_total", "Binary inputs that were malformed or overtaken."},
    {"snapshots", "snapshots_total", "Snapshots sent."},
    {"keyframes", "keyframes_total", "Snapshots that were keyframes."},
    {"slowdowns", "slowdowns_total", "Times that a stream was slowed to suit its link."},
    {"rule_errors", "rule_errors_total", "Errors raised in rules."},
    {"disk_ok", "disk_ok", "1 while the journal and the recording are being written."},
    {"checkpoints", "checkpoints_total", "Checkpoints written."},
    {"cpu_seconds", "cpu_seconds_total", "Processor time used."},
    {"memory_bytes", "memory_bytes", "Resident memory."},
};

static void write_heading(Buffer *out, const char *name, const char *type, const char *help) {
    buffer_printf(out, "# HELP jostle_%s %s\n# TYPE jostle_%s %s\n", name, help, name, type);
}

static void write_tick_times(Buffer *out, const Histogram *times) {
    static const Micros bounds[] = {100,   250,   500,   1000,  2500,   5000,
                                    10000, 16667, 25000, 50000, 100000, 250000};
    write_heading(out, "tick_seconds", "histogram", "How long a tick takes, with its rules.");
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        buffer_printf(out, "jostle_tick_seconds_bucket{le=\"%g\"} %" PRIu64 "\n",
                      to_seconds(bounds[i]), histogram_count_up_to(times, bounds[i]));
    buffer_printf(out,
                  "jostle_tick_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n"
                  "jostle_tick_seconds_sum %.6f\njostle_tick_seconds_count %" PRIu64 "\n",
                  times->total, to_seconds(times->sum), times->total);
}

static void write_counts(Buffer *out, const char *name, const char *label, json_t *counts,
                         const char *help) {
    write_heading(out, name, "counter", help);
    const char *key;
    json_t *count;
    json_object_foreach (counts, key, count)
        buffer_printf(out, "jostle_%s{%s=\"%s\"} %.15g\n", name, label, key,
                      json_number_value(count));
}

// A room's name is any text.
static void write_label(Buffer *out, const char *text) {
    char printable[4 * sizeof(Name)];
    for (const char *c = text_make_printable(printable, sizeof printable, text); *c; c++) {
        if (*c == '"' || *c == '\\')
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, (uint8_t)*c);
    }
}

static void write_top(Buffer *out, const json_t *top, const char *key, const char *name,
                      const char *help) {
    write_heading(out, name, "gauge", help);
    for (size_t i = 0; i < json_array_size(top); i++) {
        buffer_printf(out, "jostle_%s{room=\"", name);
        write_label(out, json_text_at(json_array_get(top, i), "name"));
        buffer_printf(out, "\"} %.15g\n", json_number_at(json_array_get(top, i), key));
    }
}

void service_write_metrics(Service *service, Buffer *out) {
    json_t *stats = describe_stats(service, NULL, false, false);
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        const json_t *value = json_object_get(stats, metrics[i].key);
        if (!value)
            continue;
        const char *name = metrics[i].name;
        write_heading(out, name, strstr(name, "_total") ? "counter" : "gauge", metrics[i].help);
        buffer_printf(out, "jostle_%s %.15g\n", name,
                      json_number_value(value) + json_is_true(value));
    }
    write_counts(out, "refusals_total", "cause", json_object_get(stats, "refusals"),
                 "Commands refused, by cause.");
    write_counts(out, "bounds_hit_total", "bound", json_object_get(stats, "bounds"),
                 "Times that a client or a room was held back, by bound.");
    write_top(out, json_object_get(stats, "top"), "cpu", "room_cpu_ratio",
              "The share of a core of each of the largest rooms.");
    write_top(out, json_object_get(stats, "top"), "memory_bytes", "room_memory_bytes",
              "An estimate of what each of the largest rooms holds.");
    json_decref(stats);
    write_tick_times(out, &service->counters.all_tick_times);
}
