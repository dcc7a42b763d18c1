#include "server/service/scheduler.h"

#include <inttypes.h>

#include "server/room/output.h"
#include "server/service/room_output.h"

#define RECOVERED_AFTER (2 * SECOND)

enum { MAX_PENDING_STEPS = 64 };

// Sending to everyone at once would keep new clients and the next tick waiting.
enum { SENDS_A_TURN = 64 };

enum { JSON_BYTES_PER_MICROSECOND = 200 };

void scheduler_update_guests(const Service *service, HostedRoom *hosted) {
    uint32_t kept = 0;
    list_each (id, &hosted->guests) {
        const Connection *connection = connections_find(&service->connections, *id);
        if (connection &&
            room_hear_connection(hosted->room, connection_key(service, *id), connection->heard))
            hosted->guests.items[kept++] = *id;
    }
    hosted->guests.count = kept;
}

// Returns when it ended.
static Micros tick(Service *service, HostedRoom *hosted, Micros start) {
    scheduler_update_guests(service, hosted);
    room_tick(hosted->room, start);
    Micros end = service_now(service);
    counters_record_tick(&service->counters, start, end);
    if (!service->skips_validation)
        room_validate(hosted->room);
    if (room_has_output(hosted->room))
        hosted_room_flush(service, hosted);
    return end;
}

// Returns how many of the ticks are left.
static uint32_t step_for_a_slice(Service *service, HostedRoom *hosted, uint32_t ticks) {
    Micros start = service_now(service);
    for (Micros now = start; ticks && now - start < SLICE; ticks--)
        now = tick(service, hosted, now);
    return ticks;
}

bool request_step(Request *request) {
    HostedRoom *hosted = request->hosted;
    if (!room_is_paused(hosted->room))
        return fail(request->error, ERROR_BAD_REQUEST,
                    "the room is running; pause it before you step");
    if (hosted->steps.count == MAX_PENDING_STEPS)
        return fail(request->error, ERROR_BUSY,
                    "the room is at its limit of %d steps waiting to run", MAX_PENDING_STEPS);
    uint32_t left = request->command->ticks;
    if (!hosted->steps.count)
        left = step_for_a_slice(request->service, hosted, left);
    request->is_deferred = left > 0;
    if (request->is_deferred) {
        reply_defer(&request->service->replies, request->reply_to);
        list_push(&hosted->steps, (PendingStep){*request->reply_to, request->command->ticks, left});
        request->reply_to->ref = NULL;
    }
    return true;
}

static void continue_step(Service *service, HostedRoom *hosted) {
    PendingStep *step = &hosted->steps.items[0];
    step->ticks_left = step_for_a_slice(service, hosted, step->ticks_left);
    if (step->ticks_left)
        return;
    reply_ok(&service->replies, &step->reply_to, room_status(hosted->room).tick, NULL);
    list_remove(&hosted->steps, 0);
}

// A refusal means that nothing happened, so a step that has begun is answered with how far it got.
void scheduler_cancel_steps(Service *service, HostedRoom *hosted, const char *why) {
    list_each (step, &hosted->steps) {
        json_int_t run = step->ticks - step->ticks_left;
        Error error;
        error_set(&error, ERROR_BUSY, "the room was %s before this step began", why);
        if (run)
            reply_ok(&service->replies, &step->reply_to, room_status(hosted->room).tick,
                     json_pack("{sIss}", "ticks", run, "interrupted", why));
        else
            reply_refuse(&service->replies, &step->reply_to, &error);
    }
    hosted->steps.count = 0;
}

static void note_overload(Service *service, HostedRoom *hosted, int64_t dropped, Micros now) {
    const char *name = room_name(hosted->room);
    if (dropped && !hosted->last_dropped)
        log_line(&service->log, LOG_WARNING,
                 "%s: overloaded: it fell behind %u Hz, so its clock slows rather than catch up",
                 name, hosted->pace.rate);
    if (dropped) {
        hosted->last_dropped = now;
        hosted->dropped_ticks += (uint64_t)dropped;
        service->counters.dropped_ticks += (uint64_t)dropped;
    } else if (hosted->last_dropped && now - hosted->last_dropped > RECOVERED_AFTER) {
        log_line(&service->log, LOG_WARNING, "%s: recovered, having lost %" PRIu64 " ticks", name,
                 hosted->dropped_ticks);
        hosted->last_dropped = 0;
        hosted->dropped_ticks = 0;
    }
}

static void run_live(Service *service, HostedRoom *hosted, Micros start) {
    note_overload(service, hosted, pace_cap(&hosted->pace, start), start);
    Micros now = start;
    for (int64_t owed = pace_owed(&hosted->pace, start);
         owed > 0 && now - start < SLICE && !room_is_paused(hosted->room); owed--) {
        service->counters.late_ticks += owed > 1;
        hosted->pace.pulse++;
        now = tick(service, hosted, now);
    }
    // A room that cannot keep up must not take the whole thread.
    if (hosted->last_dropped && now - start >= SLICE)
        hosted->rest_until = now + sooner((now - start) / 4, 4 * SLICE);
}

// Returns when it is next due.
static Micros take_turn(Service *service, HostedRoom *hosted, Micros now) {
    const Room *room = hosted->room;
    if (!hosted->pace.rate)
        hosted->pace = pace_start(room_status(room).rate, now);
    if (hosted->steps.count && !room_is_paused(room))
        scheduler_cancel_steps(service, hosted, "resumed");
    if (hosted->steps.count)
        continue_step(service, hosted);
    if (now >= later(pace_deadline(&hosted->pace), hosted->rest_until)) {
        // A paused room's clock still runs, since it paces the snapshots.
        if (room_is_paused(room))
            hosted->pace = pace_start(hosted->pace.rate, now);
        else
            run_live(service, hosted, now);
        broadcast_make_frames(hosted->broadcast, hosted->pace.pulse);
    }
    return hosted->steps.count ? now : later(pace_deadline(&hosted->pace), hosted->rest_until);
}

Micros scheduler_run_rooms(Service *service) {
    Micros start = service_now(service), due = FOREVER;
    for (uint32_t i = 0; i < service->rooms.count; i++) {
        Micros now = service_now(service);
        if (now - start >= SLICE)
            return now;
        service->next_room = (service->next_room + 1) % service->rooms.count;
        due = sooner(due, take_turn(service, service->rooms.items[service->next_room], now));
    }
    return due;
}

bool scheduler_run_streams(Service *service) {
    IndexList *queue = &service->streams.queue;
    Micros start = service_now(service), now = start;
    uint32_t done = 0;
    for (; done < queue->count && done < SENDS_A_TURN && now - start < SLICE; done++) {
        Connection *connection = connections_find(&service->connections, queue->items[done]);
        if (connection && connection->member.stream) {
            size_t json_bytes = stream_take_turn(connection->member.stream,
                                                 !connection_is_overdrawn(connection, now), now);
            connection_charge(connection, (Micros)json_bytes / JSON_BYTES_PER_MICROSECOND);
        }
        now = service_now(service);
    }
    queue->count -= done;
    if (queue->count)
        memmove(queue->items, queue->items + done, queue->count * sizeof *queue->items);
    return !queue->count;
}
