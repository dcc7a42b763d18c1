#include "server/service/counters.h"

#define TICK_TIMES_KEPT (5 * SECOND)

void counters_record_tick(Counters *counters, Micros duration, Micros now) {
    if (now - counters->rotated >= TICK_TIMES_KEPT) {
        counters->tick_times[1] = counters->tick_times[0];
        counters->tick_times[0] = (Histogram){0};
        counters->rotated = now;
    }
    counters->ticks++;
    histogram_record(&counters->tick_times[0], duration);
    histogram_record(&counters->all_tick_times, duration);
}

void counters_add(Counters *counters, const RoomCounts *counts) {
    RoomCounts *all = &counters->rooms;
    all->late_ticks += counts->late_ticks;
    all->dropped_ticks += counts->dropped_ticks;
    all->inputs += counts->inputs;
    all->inputs_ignored += counts->inputs_ignored;
    all->rule_errors += counts->rule_errors;
    for (int code = 0; code < ERROR_CODE_COUNT; code++)
        all->refusals[code] += counts->refusals[code];
    for (Bound bound = 0; bound < BOUND_COUNT; bound++)
        all->bounds[bound] += counts->bounds[bound];
    all->streams.snapshots += counts->streams.snapshots;
    all->streams.keyframes += counts->streams.keyframes;
    all->streams.slowdowns += counts->streams.slowdowns;
    all->command_time += counts->command_time;
}
