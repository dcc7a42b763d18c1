// When a room's ticks are due. Pulse k falls at k / rate seconds, so rounding never adds up to a
// drift, and rooms of one rate wake the process together.
#pragma once

#include <stdbool.h>

#include "base/clock.h"

// A room further behind than this gives up the lost time rather than race to make it good.
#define MAX_CATCH_UP (250 * MILLISECOND)

typedef struct {
    uint32_t rate;
    int64_t pulse; // the last one taken
} Pace;

static inline int64_t pace_pulse_at(const Pace *pace, Micros now) {
    return now * pace->rate / SECOND;
}

static inline Pace pace_start(uint32_t rate, Micros now) {
    Pace pace = {.rate = rate};
    pace.pulse = pace_pulse_at(&pace, now);
    return pace;
}

static inline Micros pace_deadline(const Pace *pace) {
    return ((pace->pulse + 1) * SECOND + pace->rate - 1) / pace->rate;
}

static inline int64_t pace_owed(const Pace *pace, Micros now) {
    return pace_pulse_at(pace, now) - pace->pulse;
}

// Returns how many pulses were given up.
static inline int64_t pace_cap(Pace *pace, Micros now) {
    int64_t excess = pace_owed(pace, now - MAX_CATCH_UP);
    pace->pulse += later(excess, 0);
    return later(excess, 0);
}
