#include "server/runner/steps.h"

#include "server/runner/commands.h"
#include "server/runner/flush.h"
#include "server/runner/notices.h"
#include "server/runner/ticks.h"

enum {
    MAX_PENDING_STEPS = 64,
    MAX_BEFORE = 256,
    // How a reply's bytes are shared out. The samples have what the rest leave.
    BYTES_BESIDES = 24 * 1024,
    BYTES_OF_STATE = MAX_STATE_BYTES + 32 * 1024,
    BYTES_OF_EVENTS = 160 * 1024,
    BYTES_A_SAMPLE = 40,
    BYTES_A_SAMPLED_MOVER = 210,
};

static bool has_field(const Command *command, const char *key) {
    return json_object_get(command->message, key);
}

// Commands

static bool may_come_before(const Command *command, const Room *room, Error *error) {
    Op op = command->op;
    if (!room_runs(op) || (op_table[op].flags & (OP_CHANGES | OP_ACCOUNT)) != OP_CHANGES ||
        op == OP_JOIN || op == OP_RESUME)
        return fail(error, ERROR_BAD_REQUEST, "%s cannot be part of a step", op_table[op].name);
    if (*command->room && strcmp(command->room, room_name(room)) != 0)
        return fail(error, ERROR_BAD_REQUEST, "it must be for the room that is stepped");
    return true;
}

// With no `replies`, it only checks their form.
static bool run_before(Runner *runner, Errand *errand, json_t *replies) {
    Error *error = &errand->error;
    size_t index;
    json_t *message;
    json_array_foreach (errand->command.before, index, message) {
        Command command;
        bool is_done = command_parse(message, &command, error) &&
                       may_come_before(&command, runner->room, error);
        if (is_done && replies) {
            json_array_append_new(replies, json_object());
            is_done = request_in_room(&(Request){runner, errand, &command, actor_of(runner, errand),
                                                 .results = json_array_get(replies, index),
                                                 .error = error});
            runner_flush(runner);
        }
        command_free(&command);
        if (!is_done)
            return fail(error, error->code, "before[%zu]: %s%s", index, error->message,
                        index && replies ? "; the commands before that one have run" : "");
    }
    return true;
}

// Samples

static const Mover *find_sampled(const Room *room, json_t *given, Error *error) {
    Ref ref;
    return field_read(&(Field){.key = "movers", .type = &type_ref}, given, &ref, NULL, error)
               ? instance_find(room_instance(room), &ref, error)
               : NULL;
}

static bool plan_samples(const Room *room, PendingStep *step) {
    const Command *command = &step->errand->command;
    if (!command->stride && !command->movers)
        return true;
    step->stride = command->stride ? command->stride : command->ticks ? command->ticks : 1;
    size_t samples = command->ticks > step->stride ? command->ticks / step->stride : 1,
           movers = command->movers ? json_array_size(command->movers)
                                    : world_mover_count(room_instance(room)->world),
           bytes = MAX_MESSAGE_BYTES - BYTES_BESIDES -
                   (has_field(command, "events") ? BYTES_OF_STATE + BYTES_OF_EVENTS : 0);
    if (samples * (BYTES_A_SAMPLE + movers * BYTES_A_SAMPLED_MOVER) > bytes)
        return fail(
            &step->errand->error, ERROR_TOO_LARGE,
            "%zu samples of %zu movers are too many for one reply, which holds about %zu in "
            "all; step fewer ticks, or name fewer movers",
            samples, movers, bytes / (BYTES_A_SAMPLE + BYTES_A_SAMPLED_MOVER));
    step->most_sampled = (uint32_t)((bytes / samples - BYTES_A_SAMPLE) / BYTES_A_SAMPLED_MOVER);
    return true;
}

static json_t *describe_motion(const MoverState *state) {
    return json_pack("{sIsososfsf}", "id", (json_int_t)state->id, "at", json_of_vec(state->at),
                     "velocity", json_of_vec(state->velocity), "angle", state->angle, "omega",
                     state->omega);
}

// A mover that has gone is left out.
static void take_sample(const Room *room, PendingStep *step) {
    const World *world = room_instance(room)->world;
    json_t *movers = json_array(), *wanted = step->errand->command.movers, *given;
    MoverState state;
    size_t index;
    json_array_foreach (wanted, index, given) {
        const Mover *mover = find_sampled(room, given, &(Error){0});
        if (mover && world_find_mover(world, mover->id, &state))
            json_array_append_new(movers, describe_motion(&state));
    }
    for (uint32_t cursor = 0; !wanted && json_array_size(movers) < step->most_sampled &&
                              world_next_mover(world, &cursor, &state);)
        json_array_append_new(movers, describe_motion(&state));
    if (!wanted && world_mover_count(world) > step->most_sampled)
        json_object_set_new(step->results, "partial", json_true());
    json_array_append_new(
        json_object_get(step->results, "samples"),
        json_pack("{sIso}", "tick", (json_int_t)room_status(room).tick, "movers", movers));
}

// Running

static json_t *add_list(PendingStep *step, const char *key) {
    json_object_set_new(step->results, key, json_array());
    return json_object_get(step->results, key);
}

static bool begin(Runner *runner, PendingStep *step) {
    Errand *errand = step->errand;
    const Command *command = &errand->command;
    step->results = json_object();
    if (has_field(command, "events")) {
        runner->tap =
            (EventTap){command->events, BYTES_OF_EVENTS, .events = add_list(step, "events")};
        room_set_tap(runner->room, &runner->tap);
    }
    if (command->before && !run_before(runner, errand, add_list(step, "replies")))
        return false;
    bool is_sound = true;
    size_t index;
    json_t *given;
    json_array_foreach (command->movers, index, given)
        is_sound = is_sound && find_sampled(runner->room, given, &errand->error);
    if (!is_sound || !plan_samples(runner->room, step))
        return fail(&errand->error, errand->error.code, "%s%s", errand->error.message,
                    json_array_size(command->before) ? "; the commands in before have run" : "");
    if (step->stride)
        add_list(step, "samples");
    if (step->stride && !command->ticks)
        take_sample(runner->room, step);
    return true;
}

// Answers the first step.
static void finish(Runner *runner, bool is_ok) {
    PendingStep step = runner->steps.items[0];
    list_remove(&runner->steps, 0);
    room_set_tap(runner->room, NULL);
    if (is_ok && has_field(&step.errand->command, "events")) {
        json_object_set_new(step.results, "state",
                            room_state_for(runner->room, &(Ref){.name = RULES_NAME}));
        if (runner->tap.missed)
            json_set_whole(step.results, "missed", runner->tap.missed);
    }
    if (is_ok)
        notify_ok(runner, step.errand, json_incref(step.results));
    else
        notify_refused(runner, step.errand);
    json_decref(step.results);
}

void steps_continue(Runner *runner) {
    if (!room_is_paused(runner->room))
        steps_cancel(runner, "resumed");
    if (!runner->steps.count)
        return;
    PendingStep *step = &runner->steps.items[0];
    if (!step->results && !begin(runner, step)) {
        finish(runner, false);
        return;
    }
    uint32_t ticks = step->errand->command.ticks;
    for (Micros start = runner_now(runner), now = start;
         step->ticks_run < ticks && now - start < SLICE;) {
        now = ticks_run_one(runner, now);
        step->ticks_run++;
        if (step->stride && step->ticks_run % step->stride == 0)
            take_sample(runner->room, step);
    }
    if (step->ticks_run == ticks)
        finish(runner, true);
}

bool request_step(Request *request) {
    Runner *runner = request->runner;
    PendingStep step = {.errand = request->errand};
    if (!room_is_paused(runner->room))
        return fail(request->error, ERROR_BAD_REQUEST,
                    "the room is running; pause it before you step");
    if (runner->steps.count == MAX_PENDING_STEPS)
        return fail(request->error, ERROR_BUSY,
                    "the room is at its limit of %d steps waiting to run", MAX_PENDING_STEPS);
    if (json_array_size(request->command->before) > MAX_BEFORE)
        return fail(request->error, ERROR_TOO_LARGE,
                    "before: there are more than the limit of %d commands", MAX_BEFORE);
    if (!run_before(runner, request->errand, NULL) || !plan_samples(runner->room, &step))
        return false;
    request->is_deferred = true;
    list_push(&runner->steps, step);
    if (runner->steps.count == 1)
        steps_continue(runner);
    return true;
}

// A refusal means that nothing happened, so a step that has begun is answered with how far it got.
void steps_cancel(Runner *runner, const char *why) {
    while (runner->steps.count) {
        PendingStep *step = &runner->steps.items[0];
        error_set(&step->errand->error, ERROR_BUSY, "the room was %s before this step began", why);
        json_object_update_new(
            step->results,
            json_pack("{sIss}", "ticks", (json_int_t)step->ticks_run, "interrupted", why));
        finish(runner, step->results);
    }
}
