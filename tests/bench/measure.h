#pragma once

#include <malloc.h>
#include <time.h>

static inline double clock_ms(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

// This thread's CPU time, which other programs on the machine disturb less than the wall clock.
static inline double cpu_ms(void) {
    return clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

static inline double wall_ms(void) {
    return clock_ms(CLOCK_MONOTONIC);
}

static inline double heap_megabytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd) * 1e-6;
}
