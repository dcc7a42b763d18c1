// The parts that a Service is made of. The files that tie those parts together include this; the
// parts themselves do not.
#pragma once

#include "server/cluster/cluster.h"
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

// The daemon's part in a cluster.
typedef struct {
    json_t *address;     // its `server`, and any `url` and `origin`
    json_t *published;   // its record, as the others last heard it; NULL if they may not have
    json_t *origins;     // has those of the other daemons' pages
    json_t *refused;     // has the names of the rooms that it cannot read or build
    json_t *differences; // from the others
    Tickets parked, drains;
    LIST(ArrivingRoom *) arrivals;
    Micros next_review, next_look_for_away, next_comparison;
    uint64_t last_referral;

    bool is_draining;
    uint64_t first_exchange; // after it began to leave. Until then it may not know of an heir
    Micros leaving_since, last_progress;
} Membership;

struct Service {
    Host host;
    Disk *disk;
    Workers *workers; // NULL: rooms run on this thread
    RunnerOptions options;
    bool restores, recording_failed, is_leaving, is_stopping;
    Micros started, last_awake, last_tidy;
    size_t memory_overdrawn; // by the large rooms
    uint64_t inputs_at_tidy;
    bool is_crowded;

    Logger log;
    uint64_t lines_counted; // of those that it has left out, in the bound `log`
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
    json_t *slow_starters;    // a key for each scene whose last room was slow to start
    json_t *rooms_by_secret;  // the name of the room of each seat
    uint32_t next_room;       // whose turn it is
    uint32_t rooms_away;
    Micros rooms_due;          // none of those at home is due before then
    atomic_size_t room_memory; // the rooms add to it as they grow
    size_t memory_limit;

    Cluster *cluster; // NULL if it is in none
    Membership membership;

    Persistence *persistence;   // NULL without a data folder or a cluster
    RecordingWriter *recording; // NULL without a recording
    HostedRoom *recorded;       // NULL once it has closed
};

static inline Micros service_now(const Service *service) {
    return service->host.now(service->host.context);
}

static inline void service_set_persistence(Service *service, Persistence *persistence) {
    service->persistence = service->replies.persistence = service->accounts.persistence =
        persistence;
}
