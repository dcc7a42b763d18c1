// The data of one run of the load tester. Its own thread has the monitor, and each crew of bots has
// another.
#pragma once

#include "client/lib/delay_line.h"
#include "client/lib/session.h"
#include "client/load/link.h"
#include "client/load/plan.h"
#include "client/load/tally.h"
#include "proto/schema/histogram_json.h"

typedef struct Run Run;
typedef struct Crew Crew;
typedef struct Scripts Scripts;

typedef struct {
    uint32_t id;
    Micros planned;
} Pending;

// Decoded movers, without their looks.
typedef struct {
    uint64_t tick;
    StreamMovers movers;
} DecodedFrame;

// Decoding a whole world costs as much as a hundred other bots. So in a crowd only one bot is
// audited, on a part of it.
enum { AUDITED_BOTS = 4, CROWD = 200, FRAMES_KEPT = 4 };

struct Bot {
    Session session; // first, so that its hooks can find the rest
    Crew *crew;
    uint32_t index; // among all the bots of the run
    const BotBehaviour *behaviour;
    Random random;
    Link *link;
    DelayLine outbound, inbound;
    bool is_connecting, is_seated, has_joined, is_stalled, has_quit;
    bool is_moving; // its link is to another daemon of the cluster, for the seat that it has
    uint32_t leave_request; // the request that it waits for before it hangs up
    Micros next_change;     // when it next connects, stalls, reads on or leaves
    Micros asked_at;        // for its seat; 0 once it has it
    uint32_t strength_request;
    Micros first_input; // input k is planned k / input_rate after this
    uint64_t inputs_planned;
    LIST(Pending) awaited; // inputs, by their serials
    Micros last_sampled;   // when one of those was last planned
    LIST(Pending) says;    // by their requests
    json_t *events;        // that its script has yet to be given; NULL if that takes none

    double heading;
    uint32_t shared_mover, target;
    Micros next_choice;

    bool is_audited;
    DecodedFrame frames[FRAMES_KEPT];
    uint32_t frame_count;
};

typedef enum { PHASE_PREPARING, PHASE_RUNNING, PHASE_DRAINING, PHASE_LEAVING, PHASE_OVER } Phase;

// What the crews are to do.
typedef struct {
    Phase phase;
    uint32_t clients;      // the bots with an index below this should be in
    json_t *json_snapshot; // the monitor's latest
} Orders;

// How a crew stands.
typedef struct {
    Phase phase; // that it has begun
    uint32_t links, seated, quitters, awaited;
    double cpu_seconds; // of its thread, while the run ran
} Census;

// Bot i of a run belongs to crew i modulo their number.
struct Crew {
    Run *run;
    const Plan *plan;
    uint32_t index;
    uv_thread_t thread;
    Census handed_in; // under the run's lock

    // The rest is its own thread's.
    uv_loop_t loop;
    Orders orders;
    Census census;
    Tally tally;
    Micros next_exchange, counted;
    LIST(Bot) bots;
    LIST(Micros) due; // for each bot, apart from it so that finding those that are due is quick
    uint32_t connecting, readers;
    Input wanted; // by the bot that is thinking
    Scripts *scripts;
    IndexList shared_movers;
    double force;
    Micros next_strength_request;
};

// One second of the run, or a tenth of a short one.
typedef struct {
    double time, seated, inputs, snapshots, bytes;
    double latency_p50, latency_p99, lag_p99; // these, and the ticks', are UNSET without samples
    double tick_p50, tick_p99, ticks, daemon_cpu, daemon_memory;
} Sample;

// The connection that asks for the daemon's figures, and takes its JSON snapshots to check against.
typedef struct {
    Session session; // first, so that its hooks can find the rest
    Run *run;
    Link *link;
    Micros heard;
    bool has_moved;     // to another daemon, whose figures start afresh
    bool has_histogram; // the daemon can give one of its ticks
    uint32_t stats_request, join_request;
    Micros next_join; // FOREVER unless it must join again
    Secret resume;
    json_t *first_stats, *sampled_stats, *stats;
    char rule_error[ERROR_MESSAGE_BYTES]; // the latest that it has heard of
} Monitor;

typedef struct {
    Address address;
    struct addrinfo *found; // NULL if its host has none
} KnownDaemon;

struct Run {
    // These do not change once the crews have started.
    const Plan *plan;
    struct addrinfo *addresses;     // of the daemon's host
    const struct addrinfo *address; // the one being tried, or that answered
    Micros started;
    LIST(Crew) crews;
    LIST(const BotBehaviour *) behaviours; // of each bot
    // Of the room that the monitor is in. With --scene, the others are taken to be like it.
    Name room;
    Vec size;
    json_t *actions;
    Box audited_box; // UNSET: everything

    uv_mutex_t lock; // for these four
    LIST(KnownDaemon *) daemons;
    Orders orders;
    Tally total, recent; // since the start, and since the last sample

    uv_loop_t loop;
    Monitor monitor;
    Micros stopped, phase_ends, next_sample, next_progress;
    bool has_last_stats;
    double cpu_used; // s, by this process while it ran
    Census census;   // of all the crews; its processor time is that of the busiest
    uint32_t most_seated;
    Histogram ticks; // the daemon's, since the run began
    double peak_memory;
    LIST(Sample) samples;
};

// Runs the plan to its end. If the run never got as far as its bots, it has no crews.
Run *run_plan(const Plan *plan);
void run_free(Run *run);
