#include "client/load/crew.h"

#include <time.h>

#include "client/load/audit.h"
#include "client/load/bot.h"
#include "client/load/script.h"

#define EXCHANGE_EVERY (10 * MILLISECOND)

// Waking for each message would cost more than handling it. So a crew sleeps between rounds, and
// then takes all that has come.
#define ROUND_EVERY (2 * MILLISECOND)

static double thread_cpu_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void take_snapshot(Crew *crew) {
    size_t index;
    json_t *mover;
    crew->shared_movers.count = 0;
    json_array_foreach (json_object_get(crew->orders.json_snapshot, "movers"), index, mover)
        if (!json_object_get(mover, "owner") && !json_object_get(mover, "fixed") &&
            !json_is_false(json_object_get(mover, "shared")))
            list_push(&crew->shared_movers, (uint32_t)json_number_at(mover, "id"));
    list_sort(&crew->shared_movers, compare_indices);
    for (uint32_t i = 0; i < crew->bots.count && crew->bots.items[i].is_audited; i++)
        audit_check(&crew->bots.items[i]);
}

// Hands in what has happened, and takes the latest orders.
static void exchange(Crew *crew, Micros now) {
    Run *run = crew->run;
    Orders old = crew->orders;
    if (old.phase == PHASE_RUNNING) {
        double seconds = to_seconds(now - crew->counted);
        crew->tally.seated_seconds += crew->census.seated * seconds;
        crew->tally.bot_seconds += crew->readers * seconds;
        crew->census.cpu_seconds = thread_cpu_seconds();
    }
    crew->counted = now;
    crew->next_exchange = now + EXCHANGE_EVERY;
    uv_mutex_lock(&run->lock);
    tally_add(&run->total, &crew->tally);
    tally_add(&run->recent, &crew->tally);
    crew->handed_in = crew->census;
    crew->orders = run->orders;
    json_incref(crew->orders.json_snapshot);
    uv_mutex_unlock(&run->lock);
    tally_clear(&crew->tally);

    crew->census.phase = crew->orders.phase;
    if (crew->orders.json_snapshot != old.json_snapshot)
        take_snapshot(crew);
    json_decref(old.json_snapshot);
    bool is_new_phase = crew->orders.phase != old.phase;
    for (uint32_t i = 0;
         (is_new_phase || crew->orders.clients != old.clients) && i < crew->bots.count; i++) {
        uint32_t index = i * run->crews.count + crew->index;
        if (is_new_phase || (index < old.clients) != (index < crew->orders.clients))
            crew->due.items[i] = 0;
    }
}

static void work_round(Crew *crew) {
    uv_run(&crew->loop, UV_RUN_NOWAIT);
    Micros now = cli_now();
    if (now >= crew->next_exchange)
        exchange(crew, now);
    for (uint32_t i = 0; i < crew->due.count && !*crew->tally.failure; i++)
        if (crew->due.items[i] <= now)
            crew->due.items[i] = bot_work(&crew->bots.items[i], cli_now());
}

static void run_thread(void *context) {
    Crew *crew = context;
    const Run *run = crew->run;
    uint32_t count = (run->behaviours.count - crew->index - 1) / run->crews.count + 1;
    list_resize(&crew->bots, count);
    list_clear_to(&crew->due, count);
    for (uint32_t i = 0; i < count; i++)
        bot_init(&crew->bots.items[i], crew, i * run->crews.count + crew->index);
    while (crew->orders.phase != PHASE_OVER) {
        Micros start = cli_now();
        work_round(crew);
        Micros rest = start + ROUND_EVERY - cli_now();
        if (rest > 0)
            nanosleep(&(struct timespec){.tv_nsec = rest * 1000}, NULL);
    }
    list_each (bot, &crew->bots)
        bot_free(bot);
    uv_run(&crew->loop, UV_RUN_DEFAULT);
    uv_loop_close(&crew->loop);
    exchange(crew, cli_now());
    scripts_free(crew->scripts);
    link_end_thread();
    list_free(&crew->bots);
    list_free(&crew->due);
    list_free(&crew->shared_movers);
    json_decref(crew->orders.json_snapshot);
}

void crew_start(Crew *crew, Run *run, uint32_t index) {
    *crew = (Crew){.run = run, .plan = run->plan, .index = index, .force = run->plan->force};
    int errnum = uv_loop_init(&crew->loop);
    errnum = errnum ? errnum : uv_thread_create(&crew->thread, run_thread, crew);
    if (!errnum)
        return;
    tally_fail(&run->total, "cannot start a thread: %s", uv_strerror(errnum));
    crew->run = NULL;
}

void crew_join(Crew *crew) {
    if (crew->run)
        uv_thread_join(&crew->thread);
}
