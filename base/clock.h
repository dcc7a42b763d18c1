// Time is passed around as microseconds from any fixed moment. Only the outermost code reads a
// clock.
#pragma once

#include <stdint.h>

typedef int64_t Micros;

#define MILLISECOND ((Micros)1000)
#define SECOND ((Micros)1000000)
#define FOREVER INT64_MAX

typedef struct {
    Micros (*now)(void *context);
    void *context;
} Clock;

static inline Micros clock_read(Clock clock) {
    return clock.now(clock.context);
}

static inline Micros sooner(Micros a, Micros b) {
    return a < b ? a : b;
}

static inline Micros later(Micros a, Micros b) {
    return a > b ? a : b;
}

static inline double to_seconds(Micros time) {
    return (double)time * 1e-6;
}

static inline double to_milliseconds(Micros time) {
    return (double)time * 1e-3;
}

static inline Micros from_seconds(double seconds) {
    return (Micros)(seconds * 1e6);
}
