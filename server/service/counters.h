// What the service counts for `stats`. The replies have counters of their own.
#pragma once

#include "base/histogram.h"
#include "server/runner/mail.h"

typedef struct {
    uint64_t ticks, messages_received, bytes_received;
    RoomCounts rooms; // of all there have been
    SendCounters streamed;
    Histogram all_tick_times;
    Histogram tick_times[2]; // of the running few seconds, and of the few before
    Micros rotated;
} Counters;

void counters_record_tick(Counters *counters, Micros duration, Micros now);
void counters_add(Counters *counters, const RoomCounts *counts);
