// What the service counts for `stats`. The streams and the replies have counters of their own.
#pragma once

#include "base/histogram.h"

typedef struct {
    uint64_t ticks, late_ticks, dropped_ticks;
    uint64_t messages_received, bytes_received;
    uint64_t inputs, inputs_ignored, rule_errors;
    Histogram all_tick_times;
    Histogram tick_times[2]; // of the running few seconds, and of the few before
    Micros rotated;
    Micros command_time; // spent on the commands that a recovery would have to run again
} Counters;

void counters_record_tick(Counters *counters, Micros start, Micros end);
