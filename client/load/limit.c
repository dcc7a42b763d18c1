#include "client/load/limit.h"

#include "client/load/rows.h"
#include "client/load/summary.h"

#define ARRIVALS_A_SECOND 500.0
#define PRECISION 0.1

static const char *const default_thresholds[] = {"latency_p99<150ms", "late_ticks<1%"};

typedef struct {
    Run *run;
    json_t *summary;
    uint32_t clients; // 0 if there has been no such trial
} Trial;

static void replace(Trial *trial, Trial with) {
    if (trial->run)
        run_free(trial->run);
    json_decref(trial->summary);
    *trial = with;
}

// Returns a new string.
static json_t *first_miss(const json_t *summary) {
    size_t index;
    json_t *verdict;
    if (json_object_get(summary, "failure"))
        return json_incref(json_object_get(summary, "failure"));
    json_array_foreach (json_object_get(summary, "thresholds"), index, verdict)
        if (json_is_false(json_object_get(verdict, "ok")))
            return rows_describe_verdict(verdict);
    return json_incref(json_array_get(json_object_get(summary, "faults"), 0));
}

static json_t *describe_load(const Plan *plan, const json_t *summary) {
    const json_t *daemon = json_object_get(summary, "daemon");
    double theirs = json_number_at(daemon, "cpu_percent"),
           own = json_number_at(summary, "own_cpu_percent");
    bool is_here = host_is_loopback(plan->cli->address.host),
         shares_cores = is_here && own + theirs > 80.0 * uv_available_parallelism();
    if (shares_cores)
        return json_sprintf(
            "this machine's %u cores, of which the load tester itself took %.0f%% of one "
            "and the daemon %.0f%%; from another machine it would hold more",
            uv_available_parallelism(), own, theirs);
    if (json_is_true(json_object_get(summary, "own_limit")))
        return json_string("the load tester itself; the daemon may hold more");
    if (json_number_at(daemon, "late_ticks") > 0 || theirs > 80)
        return json_sprintf(
            "the daemon's processor time: it used %.0f%% of a core on %.0f threads, "
            "and %.0f ticks were late",
            theirs, json_number_at(daemon, "threads"), json_number_at(daemon, "late_ticks"));
    return json_string("nothing that the daemon counts");
}

// A refusal says best what it lacks, and after that a bound that the daemon has hit.
static json_t *what_ran_out(const Plan *plan, json_t *summary) {
    json_t *bounds = json_object_get(json_object_get(summary, "daemon"), "bounds");
    void *cause = json_object_iter(json_object_get(summary, "error_causes")),
         *bound = json_object_iter(bounds);
    if (bound && strcmp(json_object_iter_key(bound), "log") == 0)
        bound = json_object_iter_next(bounds, bound);
    if (cause)
        return json_string(json_object_iter_key(cause));
    if (json_number_at(summary, "rule_errors") + json_number_at(summary, "checks_failed") > 0)
        return json_string("nothing: the game itself went wrong");
    if (bound && !json_is_true(json_object_get(summary, "own_limit")))
        return json_sprintf("the daemon's bound on %s", json_object_iter_key(bound));
    return describe_load(plan, summary);
}

static json_t *describe_limit(const Plan *plan, const Trial *held, const Trial *failed,
                              json_t *trials) {
    json_t *limit = json_pack("{sf sf so}", "players", (double)held->clients, "matches",
                              json_number_at(held->summary, "rooms"), "trials", trials);
    if (!failed->summary) {
        bool is_at_most = held->clients == plan_most_clients(plan);
        json_set_text(limit, "ran_out",
                      is_at_most ? "the load tester itself, which runs no more bots"
                                 : "nothing, before the search was cut short");
        json_object_set_new(limit, "own_limit", json_boolean(is_at_most));
        return limit;
    }
    if (cli_interrupted)
        json_object_set_new(limit, "interrupted", json_true());
    json_set_whole(limit, "failed_at", failed->clients);
    json_object_set_new(limit, "missed", first_miss(failed->summary));
    json_object_set_new(limit, "ran_out", what_ran_out(plan, failed->summary));
    json_object_set(limit, "own_limit", json_object_get(failed->summary, "own_limit"));
    return limit;
}

static void tell(const Plan *plan, const Trial *trial, bool has_held, json_t *trials) {
    json_array_append_new(trials, json_pack("{sisb}", "clients", trial->clients, "ok", has_held));
    json_t *miss = has_held ? NULL : first_miss(trial->summary);
    if (!argument(&plan->cli->arguments, "quiet"))
        fprintf(stderr, "%6u bots: %s%s\n", trial->clients, has_held ? "held" : "missed ",
                miss ? json_string_value(miss) : "");
    json_decref(miss);
}

// It doubles until a run fails, and then halves the gap. 0 once that is narrow enough.
static uint32_t next_count(const Plan *plan, uint32_t held, uint32_t failed) {
    if (!failed)
        return held == plan_most_clients(plan)
                   ? 0
                   : (uint32_t)lesser(2 * held, plan_most_clients(plan));
    return failed - held > greater(PRECISION * held, 1) ? (held + failed) / 2 : 0;
}

Run *limit_find(Plan *plan, json_t **summary) {
    bool has_thresholds = plan->thresholds.count;
    for (size_t i = 0; !has_thresholds && i < COUNT_OF(default_thresholds); i++)
        thresholds_add(&plan->thresholds, default_thresholds[i], &(Error){0});
    double hold = plan_duration(plan);
    Trial held = {0}, failed = {0};
    json_t *trials = json_array();
    for (uint32_t clients = plan_peak(plan); clients;
         clients = next_count(plan, held.clients, failed.clients)) {
        plan_set_ramp(plan, clients, clients / ARRIVALS_A_SECOND, hold);
        Trial trial = {run_plan(plan), .clients = clients};
        trial.summary = trial.run->crews.count ? summary_make(trial.run) : NULL;
        bool is_cut_short = !trial.summary || cli_interrupted;
        if (is_cut_short && !json_array_size(trials)) {
            json_decref(trials);
            *summary = trial.summary;
            return trial.run;
        }
        if (is_cut_short) {
            replace(&trial, (Trial){0});
            break;
        }
        bool has_held = summary_status(trial.summary) == EXIT_SUCCESS;
        tell(plan, &trial, has_held, trials);
        replace(has_held ? &held : &failed, trial);
    }
    json_t *limit = describe_limit(plan, &held, &failed, trials);
    Trial shown = held.run ? held : failed;
    if (held.run)
        replace(&failed, (Trial){0});
    json_object_set_new(shown.summary, "limit", limit);
    *summary = shown.summary;
    return shown.run;
}
