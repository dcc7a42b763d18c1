#include "server/daemon/host.h"

#include <time.h>
#include <uv.h>

Micros clock_now(void) {
    return (Micros)(uv_hrtime() / 1000);
}

static Micros read_clock(void *context) {
    (void)context;
    return clock_now();
}

static double read_date(void *context) {
    (void)context;
    return (double)time(NULL);
}

static void fill_random(void *context, void *bytes, size_t length) {
    (void)context;
    if (uv_random(NULL, NULL, bytes, length, 0, NULL) != 0) {
        host_log(LOG_WARNING, "the system has no random source, so no secret would be safe");
        abort();
    }
}

static void write_log(void *context, LogLevel level, const char *line) {
    (void)context;
    host_log(level, "%s", line);
}

static void add_usage(void *context, json_t *stats) {
    (void)context;
    struct timespec cpu;
    size_t resident = 0;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    uv_resident_set_memory(&resident);
    json_set_number(stats, "cpu_seconds",
                    round((double)cpu.tv_sec * 1e3 + (double)cpu.tv_nsec * 1e-6) / 1e3);
    json_set_whole(stats, "memory_bytes", resident);
}

Host system_host(void) {
    return (Host){read_clock, read_date, fill_random, write_log, add_usage, NULL};
}
