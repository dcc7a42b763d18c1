// jostle load: its options, and the phases of a run.
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/text.h"
#include "client/load/behaviours.h"
#include "client/load/bot.h"
#include "client/load/errors.h"
#include "client/load/monitor.h"
#include "client/load/report.h"
#include "client/load/script.h"
#include "client/load/summary.h"
#include "client/load/thresholds.h"

// How long to wait for the last inputs to be confirmed, and again for the `leave` commands to be
// answered.
#define WINDING_DOWN (2 * SECOND)

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static void enter_phase(Run *run, Phase phase, Micros now) {
    if (run->phase == PHASE_RUNNING) {
        run->stopped = now;
        run->cpu_used += cpu_seconds();
        monitor_ask_stats(&run->monitor, now);
    }
    run->phase = phase;
    run->phase_ends = now + (phase == PHASE_RUNNING
                                 ? from_seconds(run->duration)
                                 : WINDING_DOWN + from_seconds(run->cli->lag + run->cli->jitter));
    list_clear_to(&run->due, run->bots.count);
}

// A short run is sampled faster, so that its plots have something to show.
static Micros sample_period(const Run *run) {
    return from_seconds(clamp(run->duration / 10, 0.05, 1));
}

static void run_start(Run *run, Micros now) {
    run->started = run->counted = now;
    run->next_sample = now + sample_period(run);
    run->cpu_used = -cpu_seconds();
    list_resize(&run->bots, (uint32_t)run->clients);
    for (uint32_t i = 0; i < run->bots.count; i++)
        bot_init(&run->bots.items[i], run, i, behaviours_deal(run, i));
    enter_phase(run, PHASE_RUNNING, now);
}

static bool phase_is_done(const Run *run, Micros now) {
    bool must_stop = *run->failure || cli_interrupted;
    switch (run->phase) {
    case PHASE_PREPARING: return must_stop;
    case PHASE_RUNNING:
        return must_stop || now >= run->phase_ends || run->quitters == run->bots.count;
    case PHASE_DRAINING:
        return *run->failure || now >= run->phase_ends ||
               (!run->awaited && !run->monitor.stats_request);
    default: return now >= run->phase_ends || !run->links;
    }
}

static void on_millisecond(uv_timer_t *timer) {
    Run *run = timer->data;
    Micros now = cli_now();
    monitor_work(&run->monitor, now);
    if (run->phase == PHASE_PREPARING && run->monitor.first_stats)
        run_start(run, now);
    if (run->phase == PHASE_RUNNING)
        run->traffic.bot_seconds += run->readers * to_seconds(now - run->counted);
    run->counted = now;
    if (phase_is_done(run, now))
        enter_phase(run, run->phase == PHASE_PREPARING ? PHASE_OVER : run->phase + 1, now);
    if (run->phase == PHASE_OVER) {
        monitor_close(&run->monitor);
        list_each (bot, &run->bots)
            bot_free(bot);
        uv_close((uv_handle_t *)timer, NULL);
        return;
    }
    if (run->phase == PHASE_RUNNING && now >= run->next_sample) {
        run->next_sample = later(run->next_sample + sample_period(run), now);
        monitor_ask_stats(&run->monitor, now);
    }
    for (uint32_t i = 0; i < run->due.count && !(*run->failure && run->phase == PHASE_RUNNING); i++)
        if (run->due.items[i] <= now)
            run->due.items[i] = bot_work(&run->bots.items[i], cli_now());
}

static void run_loop(Run *run) {
    Error error;
    uv_timer_t timer = {.data = run};
    raise_descriptor_limit();
    cli_catch_interrupts();
    int errnum = uv_loop_init(&run->loop);
    if (errnum) {
        run_fail(run, "%s", uv_strerror(errnum));
        return;
    }
    run->address = run->addresses = address_resolve(&run->cli->address, &error);
    if (run->addresses) {
        monitor_open(run);
        uv_timer_init(&run->loop, &timer);
        uv_timer_start(&timer, on_millisecond, 1, 1);
        uv_run(&run->loop, UV_RUN_DEFAULT);
        freeaddrinfo(run->addresses);
    } else {
        run_fail(run, "%s", error.message);
    }
    uv_loop_close(&run->loop);
    if (isatty(STDERR_FILENO) && run->samples.count && !argument(&run->cli->arguments, "quiet"))
        fputs("\r\x1b[K", stderr);
}

static bool tolerates_errors(const Run *run) {
    list_each (threshold, &run->thresholds)
        if (strcmp(threshold->metric, "errors") == 0)
            return true;
    return false;
}

static int complain_of_no_start(const Run *run) {
    const Address *address = &run->cli->address;
    char text[ADDRESS_TEXT_BYTES];
    if (!*run->failure || run->monitor.heard)
        return cli_complain(EXIT_REFUSED, "%s", *run->failure ? run->failure : "interrupted");
    if (address->scheme == SCHEME_WS)
        return cli_complain(EXIT_REFUSED, "cannot connect to %s: %s",
                            address_format(address, "ws://", text), run->failure);
    return cli_complain_of_no_daemon(run->cli);
}

static int conclude(Run *run, FILE *report) {
    if (!run->bots.count)
        return complain_of_no_start(run);
    json_t *summary = summary_make(run);
    bool held = thresholds_judge(run, summary),
         has_errors = json_object_size(run->errors) && !tolerates_errors(run);
    int status = *run->failure                ? EXIT_REFUSED
                 : !held                      ? EXIT_THRESHOLD
                 : has_errors || !run->joined ? EXIT_REFUSED
                                              : EXIT_SUCCESS;
    json_object_set_new(summary, "ok", json_boolean(status == EXIT_SUCCESS));
    if (run->cli->json)
        cli_print_json(summary);
    else
        summary_print(run, summary);
    if (report) {
        Buffer page = {0};
        report_write(run, summary, &page);
        if (fwrite(page.items, 1, page.count, report) != page.count || fflush(report) != 0)
            status = cli_complain(EXIT_REFUSED, "cannot write the report: %s", strerror(errno));
        list_free(&page);
    }
    json_decref(summary);
    return status;
}

static bool read_options(Run *run, Error *error) {
    const Arguments *arguments = &run->cli->arguments;
    if (!argument_number(arguments, "clients", 1, MAX_PLAYERS - 1, &run->clients, error))
        return false;
    if (run->clients != floor(run->clients))
        return fail(error, ERROR_BAD_REQUEST, "--clients: expected a whole number");
    return argument_seconds(arguments, "duration", 7 * 86400, &run->duration, error) &&
           argument_seconds(arguments, "ramp", run->duration, &run->ramp, error) &&
           argument_number(arguments, "input-rate", 0, MAX_RATE, &run->input_rate, error) &&
           argument_number(arguments, "rate", 0.001, MAX_RATE, &run->snapshot_rate, error) &&
           argument_number(arguments, "view", 1, MAX_WORLD_SIZE, &run->view, error) &&
           argument_number(arguments, "force", 0.001, MAX_FORCE, &run->force, error) &&
           argument_number(arguments, "seed", 0, UINT32_MAX, &run->seed, error) &&
           cli_complete_join(run->cli, run->join, error) && thresholds_parse(run, error) &&
           behaviours_parse(run, error);
}

static void run_free(Run *run) {
    list_each (behaviour, &run->behaviours) {
        script_free(behaviour->script);
        free((char *)behaviour->name);
    }
    monitor_free(&run->monitor);
    list_free(&run->behaviours);
    list_free(&run->thresholds);
    list_free(&run->bots);
    list_free(&run->due);
    list_free(&run->shared_movers);
    list_free(&run->samples);
    json_decref(run->errors);
    json_decref(run->join);
    json_decref(run->rooms);
    json_decref(run->actions);
    free(run);
}

static int run_tool(Cli *cli) {
    Run *run = memory_zeroed(1, sizeof *run);
    *run = (Run){.cli = cli,
                 .clients = 10,
                 .duration = 30,
                 .input_rate = 30,
                 .seed = 1,
                 .audited_box.low.x = UNSET,
                 .join = json_object(),
                 .rooms = json_object(),
                 .errors = json_object()};
    const char *path = argument(&cli->arguments, "report");
    Error error;
    FILE *report = NULL;
    bool report_is_new = path && access(path, F_OK) != 0;
    int status;
    // The report is opened first, so that a bad path does not waste a long run.
    if (!read_options(run, &error)) {
        status = cli_complain(EXIT_USAGE, "%s", error.message);
    } else if (path && !(report = fopen(path, "a"))) {
        status = cli_complain(EXIT_USAGE, "--report: cannot write %s: %s", path, strerror(errno));
    } else {
        run_loop(run);
        // An earlier report is kept until there is a new one.
        report = report && run->bots.count ? freopen(path, "w", report) : report;
        status = conclude(run, report);
    }
    if (report)
        fclose(report);
    if (report && report_is_new && !run->bots.count)
        remove(path);
    run_free(run);
    return status;
}

static const Option options[] = {
    {"clients", "N", "how many bots, each on its own connection (default 10)"},
    {"duration", "TIME", "how long to run, the ramp included (default 30s)"},
    {"ramp", "TIME", "spread their arrivals over this long"},
    {"bot", "KIND[:SHARE],...", "wander (default), chase, idle, slow, churn or FILE.lua"},
    MATCH_OPTIONS,
    {"input-rate", "HZ", "inputs a second from each (default 30)"},
    {"rate", "HZ", "snapshots a second to each (default: the scene's)"},
    {"view", "METRES", "each sees only a square this wide"},
    {"force", "NEWTONS", "how hard they push (default: what suits their movers)"},
    {"seed", "N", "for all that the bots choose (default 1)"},
    {"threshold", "RULE", "exit with 99 unless it holds; may be repeated"},
    {"report", "FILE.html", "write a page with plots"},
    {"quiet", NULL, "show no progress"},
    {0},
};

const Subcommand load_tool = {
    "load", "Run many bots against the daemon, and measure it",
    "--clients 500 --duration 30s --bot wander:9,slow:1 --threshold 'latency_p99<80ms'", options,
    .run = run_tool};
