#include "client/load/plan.h"

#include "base/text.h"
#include "client/load/behaviours.h"

#define MAX_DURATION (7 * 86400.0)

uint32_t plan_clients_at(const Plan *plan, double seconds) {
    double from = 0;
    list_each (stage, &plan->stages) {
        if (seconds < stage->seconds)
            return (uint32_t)ceil(from + (stage->clients - from) * seconds / stage->seconds);
        seconds -= stage->seconds;
        from = stage->clients;
    }
    return (uint32_t)from;
}

void plan_set_ramp(Plan *plan, double clients, double ramp, double hold) {
    plan->stages.count = 0;
    list_push(&plan->stages, (Stage){clients, ramp});
    list_push(&plan->stages, (Stage){clients, hold});
}

static bool read_stage(Plan *plan, const char *text, Error *error) {
    Stage stage;
    const char *rest = text;
    if (!text_take_number(&rest, &stage.clients) || *rest != ':' ||
        !text_to_seconds(rest + 1, &stage.seconds) || stage.clients != floor(stage.clients) ||
        stage.clients < 0 || stage.clients > plan_most_clients(plan) || stage.seconds < 0 ||
        stage.seconds + plan_duration(plan) > MAX_DURATION)
        return fail(error, ERROR_BAD_REQUEST,
                    "--stage: expected up to %u bots and a time, such as 200:30s; got \"%.64s\"",
                    plan_most_clients(plan), text);
    list_push(&plan->stages, stage);
    return true;
}

static bool read_stages(Plan *plan, Error *error) {
    static const char *const others[] = {"clients", "duration", "ramp", "find-limit"};
    const Arguments *arguments = &plan->cli->arguments;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (argument(arguments, others[i]))
            return fail(error, ERROR_BAD_REQUEST, "--stage takes the place of --%s", others[i]);
    list_each (setting, &arguments->settings)
        if (strcmp(setting->name, "stage") == 0 && !read_stage(plan, setting->value, error))
            return false;
    return plan_peak(plan) || fail(error, ERROR_BAD_REQUEST, "--stage: no stage has any bots");
}

static bool read_ramp(Plan *plan, Error *error) {
    const Arguments *arguments = &plan->cli->arguments;
    double clients = 10, duration = argument(arguments, "find-limit") ? 5 : 30, ramp = 0;
    if (!argument_number(arguments, "clients", 1, plan_most_clients(plan), &clients, error) ||
        !argument_seconds(arguments, "duration", MAX_DURATION, &duration, error) ||
        !argument_seconds(arguments, "ramp", duration, &ramp, error))
        return false;
    if (clients != floor(clients))
        return fail(error, ERROR_BAD_REQUEST, "--clients: expected a whole number");
    plan_set_ramp(plan, clients, ramp, duration - ramp);
    return true;
}

bool plan_read(Plan *plan, const Cli *cli, Error *error) {
    const Arguments *arguments = &cli->arguments;
    *plan = (Plan){.cli = cli, .input_rate = 30, .seed = 1, .join = json_object()};
    return cli_complete_join(cli, plan->join, error) &&
           (argument(arguments, "stage") ? read_stages : read_ramp)(plan, error) &&
           argument_number(arguments, "threads", 1, 256, &plan->threads, error) &&
           argument_number(arguments, "input-rate", 0, MAX_RATE, &plan->input_rate, error) &&
           argument_number(arguments, "rate", 0.001, MAX_RATE, &plan->snapshot_rate, error) &&
           argument_number(arguments, "view", 1, MAX_WORLD_SIZE, &plan->view, error) &&
           argument_number(arguments, "force", 0.001, MAX_FORCE, &plan->force, error) &&
           argument_number(arguments, "seed", 0, UINT32_MAX, &plan->seed, error) &&
           thresholds_parse(&plan->thresholds, arguments, error) && behaviours_parse(plan, error);
}

void plan_free(Plan *plan) {
    list_each (behaviour, &plan->behaviours) {
        list_free(&behaviour->script);
        free(behaviour->name);
    }
    list_free(&plan->behaviours);
    list_free(&plan->thresholds);
    list_free(&plan->stages);
    json_decref(plan->join);
}
