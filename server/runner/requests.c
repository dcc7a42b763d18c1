#include "server/runner/requests.h"

#include "server/room/users.h"
#include "server/runner/commands.h"
#include "server/runner/flush.h"
#include "server/runner/members.h"
#include "server/runner/notices.h"
#include "server/runner/reload.h"
#include "server/runner/steps.h"

// Many ops walk every mover, at about this many to a microsecond.
enum { MOVERS_PER_MICROSECOND = 200 };

// The room has been built by now.
static bool request_open(Request *request UNUSED) {
    return true;
}

void requests_close(Runner *runner) {
    notify_log(runner, LOG_INFO, "closed");
    steps_cancel(runner, "closed");
    members_dismiss_all(runner, "closed");
    runner->turn->has_ended = true;
}

static bool request_close(Request *request) {
    requests_close(request->runner);
    return true;
}

// The service runs an op on a user. The room only says which user a player is.
static bool request_user(Request *request) {
    Errand *errand = request->errand;
    return room_find_user(request->runner->room, &request->command->player, errand->applicant.user,
                          errand->name, request->error);
}

// The ops that concern the room's clock, its life, a connection or a user. The room runs the rest.
static RequestHandler *const handlers[OP_COUNT] = {
    [OP_OPEN] = request_open,    [OP_CLOSE] = request_close, [OP_STEP] = request_step,
    [OP_JOIN] = request_join,    [OP_VIEW] = request_view,   [OP_PROFILE] = request_user,
    [OP_TALLY] = request_user,   [OP_BAN] = request_user,    [OP_UNBAN] = request_user,
    [OP_RELOAD] = request_reload};

Micros requests_run(Runner *runner, const Letter *letter) {
    Errand *errand = letter->errand;
    Op op = errand->command.op;
    Request request = {runner,
                       errand,
                       &errand->command,
                       actor_of(runner, errand),
                       .results = json_object(),
                       .error = &errand->error};
    bool is_done = (handlers[op] ? handlers[op] : request_in_room)(&request);
    room_run_rules(runner->room, runner_now(runner));
    if (!is_done)
        notify_refused(runner, errand);
    else if (!request.is_deferred)
        notify_ok(runner, errand, json_incref(request.results));
    json_decref(request.results);

    // The time includes what the rules did about the command. An admin command does not count
    // against the connection. But it is journalled, so it adds to the work that a recovery would
    // have to do again. A step's ticks are counted as ticks.
    Micros took = runner_now(runner) - request.actor.now;
    bool is_admin_op = op_table[op].flags & OP_ADMIN;
    if (is_admin_op && op != OP_STEP)
        runner->turn->counts.command_time += took;
    runner_flush(runner);
    Micros walk =
        handlers[op] || op == OP_PUSH || op == OP_PULL
            ? 0
            : world_mover_count(room_instance(runner->room)->world) / MOVERS_PER_MICROSECOND;
    return walk + later(errand->reply.count / BYTES_PER_MICROSECOND, is_admin_op ? 0 : took);
}
