// The parts that a Service is made of. The files that tie those parts together include this; the
// parts themselves do not.
#pragma once

#include "server/service/access.h"
#include "server/service/account_queue.h"
#include "server/service/backlog.h"
#include "server/service/counters.h"
#include "server/service/hosted_room.h"
#include "server/service/service.h"

// Lines at LOG_INFO.
enum { ROOM_LINES_A_SECOND = 10, ALL_LINES_A_SECOND = 50 };

// Addresses share them, so that their number is bounded.
enum { GUESS_BUCKETS = 1024 };

struct Service {
    Host host;
    Disk *disk;
    Workers *workers; // NULL: rooms run on this thread
    RunnerOptions options;
    bool restores, recording_failed, is_stopping;
    Micros started, last_awake, last_tidy;
    size_t memory_overdrawn; // by the large rooms
    uint64_t inputs_at_tidy;
    bool is_crowded;

    Logger log;
    Counters counters;
    Access access;
    Secret identity_key;
    bool makes_identity_key, refuses_guests;
    TokenBucket code_guesses[GUESS_BUCKETS];
    AccountQueue accounts;
    Connections connections;
    Backlog backlog;
    Replies replies;

    LIST(Scene *) scenes;
    LIST(HostedRoom *) rooms; // the first is the default
    json_t *rooms_by_secret;  // the name of the room of each seat
    uint32_t next_room;       // whose turn it is
    uint32_t rooms_away;
    Micros rooms_due;          // none of those at home is due before then
    atomic_size_t room_memory; // the rooms add to it as they grow
    size_t memory_limit;

    Persistence *persistence;   // NULL without a data folder
    RecordingWriter *recording; // NULL without a recording
    HostedRoom *recorded;       // NULL once it has closed
};

static inline Micros service_now(const Service *service) {
    return service->host.now(service->host.context);
}
