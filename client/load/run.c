// The phases of a run.
#include "client/load/run.h"

#include <time.h>
#include <unistd.h>

#include "client/load/behaviours.h"
#include "client/load/crew.h"
#include "client/load/daemons.h"
#include "client/load/monitor.h"

// How long to wait for the last inputs to be confirmed, and again for the `leave` commands to be
// answered.
#define WINDING_DOWN (2 * SECOND)

enum { LOOK_EVERY_MS = 10, BOTS_A_THREAD = 500 };

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static void enter_phase(Run *run, Phase phase, Micros now) {
    const Cli *cli = run->plan->cli;
    if (run->orders.phase == PHASE_RUNNING) {
        run->stopped = now;
        run->cpu_used += cpu_seconds();
        monitor_ask_stats(&run->monitor, now);
    }
    run->orders.phase = phase;
    run->phase_ends =
        now + (phase == PHASE_RUNNING ? from_seconds(plan_duration(run->plan))
                                      : WINDING_DOWN + from_seconds(cli->lag + cli->jitter));
}

// A short run is sampled faster, so that its plots have something to show.
static Micros sample_period(const Run *run) {
    return from_seconds(clamp(plan_duration(run->plan) / 10, 0.05, 1));
}

static void start(Run *run, Micros now) {
    const Plan *plan = run->plan;
    uint32_t peak = plan_peak(plan);
    run->started = now;
    run->next_sample = now + sample_period(run);
    run->cpu_used = -cpu_seconds();
    list_resize(&run->behaviours, peak);
    behaviours_deal(plan, run->behaviours.items, peak);
    double threads = plan->threads > 0
                         ? plan->threads
                         : lesser(ceil((double)peak / BOTS_A_THREAD), uv_available_parallelism());
    list_resize(&run->crews, (uint32_t)lesser(threads, peak));
    enter_phase(run, PHASE_RUNNING, now);
    for (uint32_t i = 0; i < run->crews.count; i++)
        crew_start(&run->crews.items[i], run, i);
}

static void take_census(Run *run) {
    Census *all = &run->census;
    *all = (Census){.phase = run->orders.phase};
    list_each (crew, &run->crews) {
        const Census *own = &crew->handed_in;
        all->phase = own->phase < all->phase ? own->phase : all->phase;
        all->links += own->links;
        all->seated += own->seated;
        all->quitters += own->quitters;
        all->awaited += own->awaited;
        all->cpu_seconds = greater(all->cpu_seconds, own->cpu_seconds);
    }
    run->most_seated = all->seated > run->most_seated ? all->seated : run->most_seated;
}

// What the rules do as the bots leave counts too, so the daemon is asked once more.
static bool has_wound_down(Run *run, Micros now) {
    if (run->census.links)
        return false;
    if (!run->has_last_stats && !*run->total.failure)
        monitor_ask_stats(&run->monitor, now);
    run->has_last_stats = true;
    return !run->monitor.stats_request || *run->total.failure;
}

static bool phase_is_done(Run *run, Micros now) {
    const Census *census = &run->census;
    bool has_failed = *run->total.failure, is_late = now >= run->phase_ends,
         has_begun = census->phase == run->orders.phase;
    switch (run->orders.phase) {
    case PHASE_PREPARING: return has_failed || cli_interrupted;
    case PHASE_RUNNING:
        return has_failed || cli_interrupted || is_late ||
               census->quitters == run->behaviours.count;
    case PHASE_DRAINING:
        return has_failed || is_late ||
               (has_begun && !census->awaited && !run->monitor.stats_request);
    default: return is_late || (has_begun && has_wound_down(run, now));
    }
}

static void look(uv_timer_t *timer) {
    Run *run = timer->data;
    Micros now = cli_now();
    monitor_work(&run->monitor, now);
    uv_mutex_lock(&run->lock);
    Orders *orders = &run->orders;
    if (orders->phase == PHASE_PREPARING && run->monitor.first_stats)
        start(run, now);
    take_census(run);
    if (phase_is_done(run, now))
        enter_phase(run, orders->phase == PHASE_PREPARING ? PHASE_OVER : orders->phase + 1, now);
    if (orders->phase == PHASE_RUNNING)
        orders->clients = plan_clients_at(run->plan, to_seconds(now - run->started));
    uv_mutex_unlock(&run->lock);
    if (orders->phase == PHASE_OVER) {
        monitor_close(&run->monitor);
        uv_close((uv_handle_t *)timer, NULL);
    } else if (orders->phase == PHASE_RUNNING && now >= run->next_sample) {
        run->next_sample = later(run->next_sample + sample_period(run), now);
        monitor_ask_stats(&run->monitor, now);
    }
}

static void run_loop(Run *run) {
    Error error;
    uv_timer_t timer = {.data = run};
    run->address = run->addresses = address_resolve(&run->plan->cli->address, &error);
    if (!run->addresses) {
        tally_fail(&run->total, "%s", error.message);
        return;
    }
    monitor_open(run);
    uv_timer_init(&run->loop, &timer);
    uv_timer_start(&timer, look, 0, LOOK_EVERY_MS);
    uv_run(&run->loop, UV_RUN_DEFAULT);
    list_each (crew, &run->crews)
        crew_join(crew);
    freeaddrinfo(run->addresses);
}

Run *run_plan(const Plan *plan) {
    Run *run = memory_zeroed(1, sizeof *run);
    run->plan = plan;
    run->audited_box.low.x = UNSET;
    uv_mutex_init(&run->lock);
    int errnum = uv_loop_init(&run->loop);
    if (errnum) {
        tally_fail(&run->total, "%s", uv_strerror(errnum));
        return run;
    }
    run_loop(run);
    uv_loop_close(&run->loop);
    if (isatty(STDERR_FILENO) && run->next_progress)
        fputs("\r\x1b[K", stderr);
    return run;
}

void run_free(Run *run) {
    daemons_free(run);
    monitor_free(&run->monitor);
    uv_mutex_destroy(&run->lock);
    tally_clear(&run->total);
    tally_clear(&run->recent);
    list_free(&run->crews);
    list_free(&run->behaviours);
    list_free(&run->samples);
    json_decref(run->orders.json_snapshot);
    json_decref(run->actions);
    free(run);
}
