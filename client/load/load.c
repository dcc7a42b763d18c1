// jostle load: its options, and what it prints and writes.
#include <errno.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "client/load/compare.h"
#include "client/load/junit.h"
#include "client/load/limit.h"
#include "client/load/report.h"
#include "client/load/rows.h"
#include "client/load/summary.h"

// A bad path must not waste a long run, and an earlier file is kept until there is a new one.
static bool can_write(const Cli *cli, const char *option, Error *error) {
    const char *path = argument(&cli->arguments, option);
    if (!path)
        return true;
    bool is_new = access(path, F_OK) != 0;
    FILE *file = fopen(path, "a");
    if (!file)
        return fail(error, ERROR_BAD_REQUEST, "--%s: cannot write %s: %s", option, path,
                    strerror(errno));
    fclose(file);
    // The path may be a link, which must stay.
    char *made = is_new ? realpath(path, NULL) : NULL;
    if (made)
        remove(made);
    free(made);
    return true;
}

// Frees the text.
static bool write_file(const char *path, Buffer *text) {
    FILE *file = fopen(path, "w");
    bool is_written = file && fwrite(text->items, 1, text->count, file) == text->count;
    is_written &= file && fclose(file) == 0;
    if (!is_written)
        cli_complain(EXIT_REFUSED, "cannot write %s: %s", path, strerror(errno));
    list_free(text);
    return is_written;
}

static int complain_of_no_start(const Cli *cli, const Run *run) {
    const char *failure = run->total.failure;
    char text[ADDRESS_TEXT_BYTES];
    if (!*failure || run->monitor.heard)
        return cli_complain(EXIT_REFUSED, "%s", *failure ? failure : "interrupted");
    if (cli->address.scheme == SCHEME_WS)
        return cli_complain(EXIT_REFUSED, "cannot connect to %s: %s",
                            address_format(&cli->address, "ws://", text), failure);
    return cli_complain_of_no_daemon(cli);
}

// An earlier run's verdicts must not be left to stand for this one.
static void write_no_start(const Cli *cli, const Run *run) {
    const char *junit = argument(&cli->arguments, "junit");
    if (!junit)
        return;
    json_t *summary =
        json_pack("{so}", "failure", json_sprintf("the run did not start: %s", run->total.failure));
    Buffer text = {0};
    junit_write(summary, &text);
    write_file(junit, &text);
    json_decref(summary);
}

static int conclude(const Cli *cli, const Run *run, json_t *summary) {
    const char *report = argument(&cli->arguments, "report"),
               *junit = argument(&cli->arguments, "junit");
    if (cli->json)
        cli_print_json(summary);
    else
        rows_print(summary);
    Buffer text = {0};
    bool are_written = true;
    if (report) {
        report_write(run, summary, &text);
        are_written &= write_file(report, &text);
    }
    if (junit) {
        junit_write(summary, &text);
        are_written &= write_file(junit, &text);
    }
    return are_written ? summary_status(summary) : EXIT_REFUSED;
}

// `earlier` may be NULL.
static int carry_out(Plan *plan, const json_t *earlier) {
    const Cli *cli = plan->cli;
    raise_descriptor_limit();
    cli_catch_interrupts();
    json_t *summary = NULL;
    Run *run =
        argument(&cli->arguments, "find-limit") ? limit_find(plan, &summary) : run_plan(plan);
    if (!summary && run->crews.count)
        summary = summary_make(run);
    if (summary && earlier)
        compare_summaries(earlier, summary);
    if (!summary)
        write_no_start(cli, run);
    int status = summary ? conclude(cli, run, summary) : complain_of_no_start(cli, run);
    json_decref(summary);
    run_free(run);
    return status;
}

static int run_tool(Cli *cli) {
    const char *compared = argument(&cli->arguments, "compare");
    json_t *earlier = NULL;
    Plan plan;
    Error error;
    int status = plan_read(&plan, cli, &error) && can_write(cli, "report", &error) &&
                         can_write(cli, "junit", &error) &&
                         (!compared || (earlier = compare_load(compared, &error)))
                     ? carry_out(&plan, earlier)
                     : cli_complain(EXIT_USAGE, "%s", error.message);
    json_decref(earlier);
    plan_free(&plan);
    return status;
}

static const Option options[] = {
    {"clients", "N", "how many bots, each on its own connection (default 10)"},
    {"duration", "TIME", "how long to run, the ramp included (default 30s)"},
    {"ramp", "TIME", "spread their arrivals over this long"},
    {"stage", "N:TIME", "or go evenly to so many bots over that time; may be repeated"},
    {"find-limit", NULL,
     "or run with ever more, for --duration each (default 5s), until one fails"},
    {"bot", "KIND[:SHARE],...", "wander (default), chase, idle, slow, churn or FILE.lua"},
    MATCH_OPTIONS,
    {"input-rate", "HZ", "inputs a second from each (default 30)"},
    {"rate", "HZ", "snapshots a second to each (default: the scene's)"},
    {"view", "METRES", "each sees only a square this wide"},
    {"force", "NEWTONS", "how hard they push (default: what suits their movers)"},
    {"seed", "N", "for all that the bots choose (default 1)"},
    {"threshold", "RULE", "exit with 99 unless it holds; may be repeated"},
    {"report", "FILE.html", "write a page with plots"},
    {"compare", "FILE.json", "set the figures beside those that --json gave for an earlier run"},
    {"junit", "FILE.xml", "write the verdicts for CI"},
    {"threads", "N", "run the bots on that many (default: one for each 500, up to the cores)"},
    {"quiet", NULL, "show no progress"},
    {0},
};

const Subcommand load_tool = {
    "load", "Run many bots against the daemon, and measure it",
    "--clients 500 --duration 30s --bot wander:9,slow:1 --threshold 'latency_p99<80ms'", options,
    .run = run_tool};
