#include "server/daemon/loop.h"

#include <malloc.h>
#include <signal.h>

#include "base/process.h"
#include "server/daemon/host.h"
#include "server/daemon/pool.h"
#include "server/daemon/reserve.h"

// Receiving stops after this long, so that a flood cannot hold up a tick.
#define RECEIVE_SLICE (2 * MILLISECOND)
#define CROWD_READ_EVERY (9 * MILLISECOND) // twice a tick, at 60 Hz
#define DESCRIPTOR_WARNING_EVERY (10 * SECOND)
#define TRIM_EVERY (20 * SECOND)

static const int stop_signals[] = {SIGINT, SIGTERM};

typedef struct {
    Service *service;
    Workers *pool;
    NanomsgPort *port;
    WebPort *web;
    uv_poll_t readable;
    uv_timer_t timer;
    uv_idle_t hurry;
    uv_check_t after_polling;
    uv_signal_t signals[COUNT_OF(stop_signals)];
    uv_signal_t hangup;
    Micros next_read, next_descriptor_check, next_descriptor_warning, next_trim;
} Loop;

static void on_readable(uv_poll_t *handle, int status, int events) {
    (void)status, (void)events;
    Loop *loop = handle->loop->data;
    Received received;
    for (Micros start = clock_now(); clock_now() - start < RECEIVE_SLICE;) {
        if (!nanomsg_port_receive(loop->port, &received))
            return;
        service_receive(loop->service, &received.route, received.body, received.length);
        nanomsg_port_release(&received);
    }
    loop->next_read = 0;
}

static void watch_descriptors(Loop *loop, Micros now) {
    if (now < loop->next_descriptor_check)
        return;
    loop->next_descriptor_check = now + SECOND;
    if (!descriptors_are_short())
        return;
    uint32_t closed = hang_up_on_mute_peers(loop->port->number) +
                      (loop->web ? web_port_hang_up_on_mute(loop->web, now - SECOND) : 0);
    service_note_bound(loop->service, BOUND_DESCRIPTORS, 1 + closed);
    if (now < loop->next_descriptor_warning)
        return;
    loop->next_descriptor_warning = now + DESCRIPTOR_WARNING_EVERY;
    host_log(LOG_WARNING, "the connections are near the limit of open files, so those that say "
                          "nothing are closed; raise it with ulimit -n");
}

// glibc keeps what a crowd or a checkpoint has freed, so the process would seem only ever to grow.
static void return_free_memory(Loop *loop, Micros now) {
    if (now < loop->next_trim)
        return;
    loop->next_trim = now + TRIM_EVERY;
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

// These callbacks only end the wait for sockets. The work is done after the wait, whatever ended
// it.
static void on_hurry(uv_idle_t *handle) {
    (void)handle;
}

static void on_timer(uv_timer_t *handle) {
    uv_idle_start(&((Loop *)handle->loop->data)->hurry, on_hurry);
}

// Waking for each of a crowd's inputs costs as much as reading it, and an input matters only at its
// room's next tick. So they are left to gather in the sockets, and read in batches.
static Micros let_inputs_gather(Loop *loop, Micros now, Micros due) {
    Micros until = sooner(loop->next_read, due);
    if (now < until && service_is_crowded(loop->service)) {
        pool_doze(loop->pool, until - now);
        now = clock_now();
    }
    loop->next_read = now + CROWD_READ_EVERY;
    return now;
}

// A repeating libuv timer drifts by its callback's duration, so each wait is worked out afresh.
static void work(uv_check_t *handle) {
    Loop *loop = handle->loop->data;
    Micros due = service_work(loop->service), now = clock_now();
    if (service_has_left_cluster(loop->service))
        uv_stop(handle->loop);
    log_output_flush(0);
    service_note_bound(loop->service, BOUND_LOG, log_output_take_dropped());
    watch_descriptors(loop, now);
    return_free_memory(loop, now);
    due = now + sooner(due - now, pool_patience(loop->pool));
    now = let_inputs_gather(loop, now, due);
    if (due <= now) {
        uv_idle_start(&loop->hurry, on_hurry);
        return;
    }
    uv_idle_stop(&loop->hurry);
    uv_update_time(handle->loop);
    uv_timer_start(&loop->timer, on_timer, (uint64_t)((due - now + MILLISECOND - 1) / MILLISECOND),
                   0);
}

static void on_signal(uv_signal_t *handle, int number) {
    host_log(LOG_INFO, "stopping on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
    if (!service_leave_cluster(((Loop *)handle->loop->data)->service))
        uv_stop(handle->loop);
}

static void on_hangup(uv_signal_t *handle, int number UNUSED) {
    host_log(LOG_INFO, "reading the scenes again on SIGHUP");
    service_read_scenes_again(((Loop *)handle->loop->data)->service);
}

void loop_run(uv_loop_t *events, Service *service, Workers *pool, NanomsgPort *port, WebPort *web,
              void (*on_ready)(void *context), void *context) {
    Loop loop = {.service = service, .pool = pool, .port = port, .web = web};
    events->data = &loop;
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        uv_signal_init(events, &loop.signals[i]);
        if (!signal_is_ignored(stop_signals[i]))
            uv_signal_start(&loop.signals[i], on_signal, stop_signals[i]);
    }
    uv_signal_init(events, &loop.hangup);
    uv_signal_start(&loop.hangup, on_hangup, SIGHUP);
    uv_poll_init(events, &loop.readable, nanomsg_port_descriptor(port));
    uv_poll_start(&loop.readable, UV_READABLE, on_readable);
    uv_timer_init(events, &loop.timer);
    uv_idle_init(events, &loop.hurry);
    uv_idle_start(&loop.hurry, on_hurry);
    uv_check_init(events, &loop.after_polling);
    uv_check_start(&loop.after_polling, work);
    on_ready(context);
    uv_run(events, UV_RUN_DEFAULT);

    void *const handles[] = {&loop.signals[0], &loop.signals[1], &loop.hangup,       &loop.readable,
                             &loop.timer,      &loop.hurry,      &loop.after_polling};
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        uv_close(handles[i], NULL);
    uv_run(events, UV_RUN_NOWAIT);
}
