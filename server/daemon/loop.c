#include "server/daemon/loop.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <uv.h>

#include "proto/descriptors.h"

// Receiving stops after this long, so that a flood cannot hold up a tick.
#define RECEIVE_SLICE (2 * MILLISECOND)
#define DESCRIPTOR_WARNING_EVERY (10 * SECOND)

typedef struct {
    Service *service;
    NanomsgPort *port;
    uv_poll_t readable;
    uv_timer_t timer;
    uv_idle_t hurry;
    uv_check_t after_polling;
    uv_signal_t signals[2];
    uint64_t descriptor_limit;
    Micros next_descriptor_check;
} Loop;

static Micros clock_now(void *context) {
    (void)context;
    return (Micros)(uv_hrtime() / 1000);
}

static void fill_random(void *context, void *bytes, size_t length) {
    (void)context;
    if (uv_random(NULL, NULL, bytes, length, 0, NULL) != 0) {
        log_line(LOG_WARNING, "the system has no random source, so no secret would be safe");
        abort();
    }
}

void log_line(LogLevel level, const char *format, ...) {
    char stamp[32], line[1024];
    struct tm local;
    strftime(stamp, sizeof stamp, "%Y-%m-%d %H:%M:%S", localtime_r(&(time_t){time(NULL)}, &local));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s %s %s\n", stamp, level == LOG_WARNING ? "warn" : "info", line);
}

static void write_log(void *context, LogLevel level, const char *line) {
    (void)context;
    log_line(level, "%s", line);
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
    return (Host){clock_now, fill_random, write_log, add_usage, NULL};
}

static void on_readable(uv_poll_t *handle, int status, int events) {
    (void)status, (void)events;
    Loop *loop = handle->loop->data;
    Delivery delivery;
    for (Micros start = clock_now(NULL);
         clock_now(NULL) - start < RECEIVE_SLICE && nanomsg_port_receive(loop->port, &delivery);) {
        service_receive(loop->service, &delivery.route, delivery.body, delivery.length);
        nanomsg_port_release(&delivery);
    }
}

// Out of descriptors, nanomsg spins on accept and says nothing.
static void watch_descriptors(Loop *loop, Micros now) {
    if (now < loop->next_descriptor_check)
        return;
    uint64_t peers = nanomsg_port_peers(loop->port);
    bool is_short = peers + 64 > loop->descriptor_limit;
    loop->next_descriptor_check = now + (is_short ? DESCRIPTOR_WARNING_EVERY : SECOND);
    if (is_short)
        log_line(LOG_WARNING,
                 "%llu connections are near the limit of %llu open files; raise it with ulimit -n",
                 (unsigned long long)peers, (unsigned long long)loop->descriptor_limit);
}

// These only end the wait for sockets. The work is done after it, whatever ended it.
static void on_hurry(uv_idle_t *handle) {
    (void)handle;
}

static void on_timer(uv_timer_t *handle) {
    uv_idle_start(&((Loop *)handle->loop->data)->hurry, on_hurry);
}

// A repeating libuv timer drifts by its callback's duration, so each wait is worked out afresh.
static void work(uv_check_t *handle) {
    Loop *loop = handle->loop->data;
    Micros due = service_work(loop->service), now = clock_now(NULL);
    watch_descriptors(loop, now);
    if (due <= now) {
        uv_idle_start(&loop->hurry, on_hurry);
        return;
    }
    uv_idle_stop(&loop->hurry);
    uv_update_time(handle->loop);
    uv_timer_start(&loop->timer, on_timer, (uint64_t)((due - now + MILLISECOND - 1) / MILLISECOND),
                   0);
}

static void close_handle(uv_handle_t *handle, void *context) {
    (void)context;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void on_signal(uv_signal_t *handle, int number) {
    log_line(LOG_INFO, "stopping on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
    uv_walk(handle->loop, close_handle, NULL);
}

void loop_run(Service *service, NanomsgPort *port) {
    Loop loop = {.service = service, .port = port, .descriptor_limit = raise_descriptor_limit()};
    uv_loop_t events;
    uv_loop_init(&events);
    events.data = &loop;
    signal(SIGPIPE, SIG_IGN);
    for (int i = 0; i < 2; i++) {
        uv_signal_init(&events, &loop.signals[i]);
        uv_signal_start(&loop.signals[i], on_signal, i ? SIGTERM : SIGINT);
    }
    uv_poll_init(&events, &loop.readable, nanomsg_port_descriptor(port));
    uv_poll_start(&loop.readable, UV_READABLE, on_readable);
    uv_timer_init(&events, &loop.timer);
    uv_idle_init(&events, &loop.hurry);
    uv_idle_start(&loop.hurry, on_hurry);
    uv_check_init(&events, &loop.after_polling);
    uv_check_start(&loop.after_polling, work);
    uv_run(&events, UV_RUN_DEFAULT);
    uv_loop_close(&events);
}
