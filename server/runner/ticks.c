#include "server/runner/ticks.h"

#include <inttypes.h>

#include "server/room/output.h"
#include "server/runner/flush.h"
#include "server/runner/notices.h"

#define RECOVERED_AFTER (2 * SECOND)

enum { MAX_PENDING_STEPS = 64 };

// Returns when it ended.
static Micros tick(Runner *runner, Micros start) {
    room_tick(runner->room, runner->turn->heard_until);
    Micros end = runner_now(runner);
    list_push(&runner->turn->tick_times, end - start);
    if (runner->options.validates)
        room_validate(runner->room);
    if (room_has_output(runner->room))
        runner_flush(runner);
    return end;
}

// Returns how many of the ticks are left.
static uint32_t step_for_a_slice(Runner *runner, uint32_t ticks) {
    Micros start = runner_now(runner);
    for (Micros now = start; ticks && now - start < SLICE; ticks--)
        now = tick(runner, now);
    return ticks;
}

bool request_step(Request *request) {
    Runner *runner = request->runner;
    if (!room_is_paused(runner->room))
        return fail(request->error, ERROR_BAD_REQUEST,
                    "the room is running; pause it before you step");
    if (runner->steps.count == MAX_PENDING_STEPS)
        return fail(request->error, ERROR_BUSY,
                    "the room is at its limit of %d steps waiting to run", MAX_PENDING_STEPS);
    uint32_t left = request->command->ticks;
    if (!runner->steps.count)
        left = step_for_a_slice(runner, left);
    request->is_deferred = left > 0;
    if (request->is_deferred)
        list_push(&runner->steps, (PendingStep){request->errand, left});
    return true;
}

static void continue_step(Runner *runner) {
    PendingStep *step = &runner->steps.items[0];
    step->ticks_left = step_for_a_slice(runner, step->ticks_left);
    if (step->ticks_left)
        return;
    notify_ok(runner, step->errand, NULL);
    list_remove(&runner->steps, 0);
}

// A refusal means that nothing happened, so a step that has begun is answered with how far it got.
void ticks_cancel_steps(Runner *runner, const char *why) {
    list_each (step, &runner->steps) {
        json_int_t run = step->errand->command.ticks - step->ticks_left;
        error_set(&step->errand->error, ERROR_BUSY, "the room was %s before this step began", why);
        if (run)
            notify_ok(runner, step->errand, json_pack("{sIss}", "ticks", run, "interrupted", why));
        else
            notify_refused(runner, step->errand);
    }
    runner->steps.count = 0;
}

static void note_overload(Runner *runner, int64_t dropped, Micros now) {
    if (dropped && !runner->last_dropped)
        notify_log(runner, LOG_WARNING,
                   "overloaded: it fell behind %u Hz, so its clock slows rather than catch up",
                   runner->pace.rate);
    if (dropped) {
        runner->last_dropped = now;
        runner->dropped_ticks += (uint64_t)dropped;
        runner->turn->counts.dropped_ticks += (uint64_t)dropped;
    } else if (runner->last_dropped && now - runner->last_dropped > RECOVERED_AFTER) {
        notify_log(runner, LOG_WARNING, "recovered, having lost %" PRIu64 " ticks",
                   runner->dropped_ticks);
        runner->last_dropped = 0;
        runner->dropped_ticks = 0;
    }
}

static void run_live(Runner *runner, Micros start) {
    note_overload(runner, pace_cap(&runner->pace, start), start);
    Micros now = start;
    for (int64_t owed = pace_owed(&runner->pace, start);
         owed > 0 && now - start < SLICE && !room_is_paused(runner->room); owed--) {
        runner->turn->counts.late_ticks += owed > 1;
        runner->pace.pulse++;
        now = tick(runner, now);
    }
    if (runner->last_dropped && now - start >= SLICE)
        runner->rest_until = now + later((now - start) / 4, SLICE);
}

Micros ticks_run(Runner *runner, bool is_wanted) {
    const Room *room = runner->room;
    if (runner->steps.count && !room_is_paused(room))
        ticks_cancel_steps(runner, "resumed");
    if (runner->steps.count)
        continue_step(runner);
    Micros now = runner_now(runner);
    if (!runner->pace.rate)
        runner->pace = pace_start(room_status(room).rate, now);
    if (now >= later(pace_deadline(&runner->pace), is_wanted ? runner->rest_until : 0)) {
        // A paused room's clock still runs, since it paces the snapshots.
        if (room_is_paused(room))
            runner->pace = pace_start(runner->pace.rate, now);
        else
            run_live(runner, now);
        broadcast_make_frames(runner->broadcast, runner->pace.pulse);
    }
    return runner->steps.count ? now : pace_deadline(&runner->pace);
}
