#include "server/runner/flush.h"

#include "server/rules/rules.h"
#include "server/runner/members.h"
#include "server/runner/notices.h"

void runner_flush(Runner *runner) {
    Room *room = runner->room;
    RoomCounts *counts = &runner->turn->counts;
    rules_settle(room, runner_now(runner));
    RoomOutput output = room_take_output(room);
    list_each (line, &output.log)
        notify_log(runner, line->level, "%s", line->text);
    counts->rule_errors += output.rule_errors;
    for (Bound bound = 0; bound < BOUND_COUNT; bound++)
        counts->bounds[bound] += output.bounds[bound];
    list_each (departure, &output.departures)
        member_see_off(runner, departure);
    list_each (request, &output.accounts)
        notify(runner, (Notice){NOTICE_ACCOUNT, .request = memory_copy(request, sizeof *request)});
    output.accounts.count = 0;
    room_output_free(&output);

    if (!room_begin_due_epoch(room))
        return;
    uint32_t rate = room_status(room).rate;
    if (runner->pace.rate != rate)
        runner->pace = pace_start(rate, runner_now(runner));
    broadcast_begin_epoch(runner->broadcast);
}
