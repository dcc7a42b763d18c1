#include "server/service/counters.h"

#define TICK_TIMES_KEPT (5 * SECOND)

void counters_record_tick(Counters *counters, Micros start, Micros end) {
    if (end - counters->rotated >= TICK_TIMES_KEPT) {
        counters->tick_times[1] = counters->tick_times[0];
        counters->tick_times[0] = (Histogram){0};
        counters->rotated = end;
    }
    counters->ticks++;
    histogram_record(&counters->tick_times[0], end - start);
    histogram_record(&counters->all_tick_times, end - start);
}
