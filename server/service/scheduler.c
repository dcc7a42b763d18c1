#include "server/service/scheduler.h"

#include "server/service/homecoming.h"
#include "server/service/mailbox.h"
#include "server/service/recordings.h"
#include "server/service/slowness.h"

// The last of the memory is kept for the rooms that have less than an even share.
enum { RESERVED_SHARE = 8 };

// In the queue for a thread. A turn may have been long only because the machine stalled.
#define LONGEST_SETBACK (500 * MILLISECOND)

// On a worker's thread.
static void take_turn(Job *job) {
    HostedRoom *hosted = (HostedRoom *)job;
    Micros start = clock_read(hosted->clock);
    runner_take_turn(hosted->runner, &hosted->turn);
    if (hosted->recording)
        recording_writer_capture(hosted->recording);
    if (hosted->takes_image)
        hosted->image = room_image_take(runner_room(hosted->runner), true);
    hosted->took = clock_read(hosted->clock) - start;
}

static bool is_large(const Service *service, const HostedRoom *hosted) {
    return hosted->summary.memory > service->memory_limit / service->rooms.count;
}

static size_t limit_of_large_rooms(const Service *service) {
    return service->memory_limit - service->memory_limit / RESERVED_SHARE;
}

void scheduler_review_memory(Service *service) {
    size_t large = 0, limit = limit_of_large_rooms(service);
    list_each (hosted, &service->rooms)
        large += is_large(service, *hosted) ? (*hosted)->summary.memory : 0;
    service->memory_overdrawn = large > limit ? large - limit : 0;
}

static size_t memory_ceiling_for(const Service *service, const HostedRoom *hosted) {
    return is_large(service, hosted) ? limit_of_large_rooms(service)
                                     : service->memory_limit + service->memory_overdrawn;
}

static void prepare(Service *service, HostedRoom *hosted, RoomTurnKind kind, Micros now) {
    RoomTurn *turn = &hosted->turn;
    turn->kind = kind;
    // Not `now`: a stall since then has yet to be noticed.
    turn->heard_until = service->last_awake ? service->last_awake : now;
    turn->grant = (MemoryGrant){&service->room_memory, memory_ceiling_for(service, hosted), 0};
    turn->accounts_are_behind =
        account_queue_is_full_for(&service->accounts, hosted->account_requests);
    if (kind == TURN_FULL) {
        mailbox_hand_over(service, hosted, now);
        turn->stall = hosted->stall;
        hosted->stall = 0;
    }
    list_each (outsider, &turn->outsiders) {
        const Connection *connection = connections_find(&service->connections, outsider->id);
        outsider->heard = connection ? connection->heard : outsider->heard;
    }
    hosted->takes_image = hosted->stored && persistence_lend(hosted->stored);
    hosted->recording = recordings_due_for(service, hosted, now);
    hosted->job.run = take_turn;
    atomic_store(&hosted->job.is_done, false);
    hosted->is_away = true;
    hosted->left = now;
    hosted->due = FOREVER;
}

// Returns whether the room is still there.
static bool take_back(Service *service, HostedRoom *hosted) {
    if (hosted->recording)
        recordings_write(service);
    if (!homecoming(service, hosted))
        return false;
    service->rooms_due = sooner(service->rooms_due, hosted->due);
    return true;
}

bool scheduler_run_here(Service *service, HostedRoom *hosted, RoomTurnKind kind) {
    assert(!hosted->is_away);
    prepare(service, hosted, kind, service_now(service));
    job_run(&hosted->job);
    return take_back(service, hosted);
}

// Slow rooms leave one thread to the others, if anyone is in those. They take the rest in turns.
static bool must_yield(const Service *service, const HostedRoom *hosted, Micros now) {
    uint32_t slow_away = 0, threads = service->workers->count;
    bool has_quick = false, has_earlier = false;
    list_each (each, &service->rooms) {
        const HostedRoom *other = *each;
        has_quick |= !other->is_slow && other->summary.members;
        slow_away += other->is_slow && other->is_away;
        has_earlier |=
            other->is_slow && !other->is_away && other->left < hosted->left && other->due <= now;
    }
    return threads > 1 && has_quick && (slow_away >= threads - 1 || has_earlier);
}

// Fair queueing: a turn ranks by when it would end, if those away shared the threads evenly. So
// rooms that together overload the daemon slow down, and a light one beside them does not.
static Micros rank_of(const Service *service, const HostedRoom *hosted, Micros now) {
    Micros cost = later(hosted->took, hosted->tick_time);
    return now + sooner(cost * service->rooms_away / service->workers->count, LONGEST_SETBACK);
}

// Returns whether the room is still there.
static bool send_off(Service *service, HostedRoom *hosted, Micros now) {
    if (hosted->passage > PASSAGE_PACKING) {
        hosted->due = FOREVER;
        return true;
    }
    RoomTurnKind kind = hosted->passage == PASSAGE_PACKING ? TURN_PACK : TURN_FULL;
    if (!service->workers)
        return scheduler_run_here(service, hosted, kind);
    if (!hosted->first_turns) {
        slowness_foresee(service, hosted);
        hosted->left = hosted->left ? hosted->left : now; // it goes behind those that wait already
    }
    if (hosted->is_slow && must_yield(service, hosted, now))
        return true;
    prepare(service, hosted, kind, now);
    hosted->job.rank = rank_of(service, hosted, now);
    service->rooms_away++;
    service->workers->start(service->workers, &hosted->job);
    return true;
}

// A new room is built in one turn, and reads its letters in the next.
void scheduler_hurry(Service *service, HostedRoom *hosted) {
    bool is_opening = !hosted->is_open;
    if (hosted->is_away || hosted->due || !send_off(service, hosted, service_now(service)))
        return;
    if (is_opening && !hosted->is_away)
        send_off(service, hosted, service_now(service));
}

static bool take_back_one(Service *service, bool waits) {
    HostedRoom *hosted = service->rooms_away
                             ? (HostedRoom *)service->workers->take_done(service->workers, waits)
                             : NULL;
    if (!hosted)
        return false;
    service->rooms_away--;
    // Another may have been waiting for its thread.
    if (hosted->is_slow)
        service->rooms_due = 0;
    take_back(service, hosted);
    return true;
}

void scheduler_recall(Service *service) {
    while (service->rooms_away)
        take_back_one(service, true);
}

// Rooms are looked at in turn, since without workers they may not all fit in a slice.
static void send_off_those_due(Service *service, Micros start) {
    service->rooms_due = FOREVER;
    Micros now = start;
    for (uint32_t left = service->rooms.count; left && service->rooms.count; left--) {
        if (now - start >= SLICE) {
            service->rooms_due = 0;
            return;
        }
        service->next_room = (service->next_room + 1) % service->rooms.count;
        HostedRoom *hosted = service->rooms.items[service->next_room];
        if (hosted->is_away)
            continue;
        if (hosted->due > now) {
            service->rooms_due = sooner(service->rooms_due, hosted->due);
            continue;
        }
        if (!send_off(service, hosted, now))
            service->rooms_due = 0;
        now = service->workers ? now : service_now(service);
    }
}

Micros scheduler_work(Service *service) {
    Micros start = service_now(service), now = start;
    while (now - start < SLICE && take_back_one(service, false))
        now = service_now(service);
    if (now >= service->rooms_due)
        send_off_those_due(service, now);
    return now - start >= SLICE ? now : service->rooms_due;
}
