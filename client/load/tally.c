#include "client/load/tally.h"

#include <stdarg.h>

#include "base/text.h"

enum { MAX_ERROR_CAUSES = 16 };

bool tally_count(json_t **counts, const char *name, double add, size_t most_names) {
    char key[ERROR_MESSAGE_BYTES];
    text_make_printable(key, sizeof key, name);
    if (json_object_size(*counts) >= most_names && !json_object_get(*counts, key))
        return false;
    *counts = *counts ? *counts : json_object();
    json_set_number(*counts, key, json_number_at(*counts, key) + add);
    return true;
}

double tally_sum(json_t *counts) {
    const char *name;
    json_t *count;
    double sum = 0;
    json_object_foreach (counts, name, count)
        sum += json_number_value(count);
    return sum;
}

static void count_errors(Tally *tally, const char *cause, double count) {
    if (!tally_count(&tally->errors, cause, count, MAX_ERROR_CAUSES))
        tally_count(&tally->errors, "other causes", count, SIZE_MAX);
}

void tally_error(Tally *tally, const char *cause) {
    count_errors(tally, cause, 1);
}

void tally_fail(Tally *tally, const char *format, ...) {
    if (*tally->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    text_format_printable(tally->failure, sizeof tally->failure, format, arguments);
    va_end(arguments);
}

static void add_counts(Tally *into, json_t **counts, json_t *more, size_t most_names) {
    const char *name;
    json_t *count;
    json_object_foreach (more, name, count)
        if (!tally_count(counts, name, json_number_value(count), most_names))
            tally_fail(into, "the bots' checks or counters have over %zu names", most_names);
}

static void add_times(Histogram *into, const Histogram *from) {
    if (from->total)
        histogram_merge(into, from);
}

void tally_add(Tally *into, const Tally *from) {
    into->inputs_sent += from->inputs_sent;
    into->snapshots += from->snapshots;
    into->bytes += from->bytes;
    into->says += from->says;
    into->attempts += from->attempts;
    into->joined += from->joined;
    into->joins += from->joins;
    into->unconfirmed += from->unconfirmed;
    into->gaps += from->gaps;
    into->audits += from->audits;
    into->audited_movers += from->audited_movers;
    into->seated_seconds += from->seated_seconds;
    into->bot_seconds += from->bot_seconds;
    add_times(&into->latency, &from->latency);
    add_times(&into->lag, &from->lag);
    add_times(&into->join_times, &from->join_times);
    add_times(&into->say_times, &from->say_times);
    const char *cause;
    json_t *count;
    json_object_foreach (from->errors, cause, count)
        count_errors(into, cause, json_number_value(count));
    add_counts(into, &into->rooms, from->rooms, SIZE_MAX);
    add_counts(into, &into->passed, from->passed, MAX_TALLY_NAMES);
    add_counts(into, &into->failed, from->failed, MAX_TALLY_NAMES);
    add_counts(into, &into->counters, from->counters, MAX_TALLY_NAMES);
    if (*from->failure)
        tally_fail(into, "%s", from->failure);
}

void tally_clear(Tally *tally) {
    json_t *counts[] = {tally->errors, tally->rooms, tally->passed, tally->failed, tally->counters};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        json_decref(counts[i]);
    memset(tally, 0, sizeof *tally);
}
