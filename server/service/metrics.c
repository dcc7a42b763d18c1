// The daemon's figures in Prometheus's text format.
#include <inttypes.h>

#include "server/service/stats.h"

// Each takes its value from the reply to `stats`, and is left out if that has none.
static const struct {
    const char *key, *name, *help;
} metrics[] = {
    {"uptime", "uptime_seconds", "Time since the daemon started."},
    {"rooms", "rooms", "Open rooms."},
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

void service_write_metrics(Service *service, Buffer *out) {
    json_t *stats = stats_gather(service);
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        const json_t *value = json_object_get(stats, metrics[i].key);
        if (!value)
            continue;
        const char *name = metrics[i].name;
        write_heading(out, name, strstr(name, "_total") ? "counter" : "gauge", metrics[i].help);
        buffer_printf(out, "jostle_%s %.15g\n", name,
                      json_number_value(value) + json_is_true(value));
    }
    json_decref(stats);
    write_heading(out, "refusals_total", "counter", "Commands refused, by cause.");
    for (int code = 0; code < ERROR_CODE_COUNT; code++)
        buffer_printf(out, "jostle_refusals_total{cause=\"%s\"} %" PRIu64 "\n",
                      error_code_names[code], service->replies.refusals[code]);
    write_tick_times(out, &service->counters.all_tick_times);
}
