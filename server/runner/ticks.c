#include "server/runner/ticks.h"

#include <inttypes.h>

#include "server/room/output.h"
#include "server/runner/flush.h"
#include "server/runner/notices.h"

#define RECOVERED_AFTER (2 * SECOND)

Micros ticks_run_one(Runner *runner, Micros start) {
    room_tick(runner->room, runner->turn->heard_until);
    Micros end = runner_now(runner);
    list_push(&runner->turn->tick_times, end - start);
    if (runner->options.validates)
        room_validate(runner->room);
    if (room_has_output(runner->room))
        runner_flush(runner);
    return end;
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
        now = ticks_run_one(runner, now);
    }
    if (runner->last_dropped && now - start >= SLICE)
        runner->rest_until = now + later((now - start) / 4, SLICE);
}

Micros ticks_run(Runner *runner, bool is_wanted) {
    const Room *room = runner->room;
    Micros now = runner_now(runner);
    if (!runner->pace.rate)
        runner->pace = pace_start(room_status(room).rate, now);
    if (now >= later(pace_deadline(&runner->pace), is_wanted ? runner->rest_until : 0)) {
        // A paused room's clock still runs, since it paces the snapshots.
        if (room_is_paused(room)) {
            runner->pace = pace_start(runner->pace.rate, now);
            note_overload(runner, 0, now);
        } else {
            run_live(runner, now);
        }
        broadcast_make_frames(runner->broadcast, runner->pace.pulse);
    }
    return pace_deadline(&runner->pace);
}
