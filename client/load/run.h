// The data of one run of the load tester.
#pragma once

#include "client/cli/cli.h"
#include "client/lib/delay_line.h"
#include "client/lib/session.h"
#include "client/load/link.h"
#include "proto/schema/histogram_json.h"

typedef struct Run Run;
typedef struct Bot Bot;
typedef struct Script Script;

// A kind of bot.
typedef struct {
    const char *name;
    // Says with bot_want what to hold until the next call. NULL for one that sends no input.
    void (*think)(Bot *bot, Micros now);
    Script *script;
    double share;
    uint32_t count;
    bool looks; // it needs the movers, so it decodes them
    bool stalls, churns;
} BotBehaviour;

typedef struct {
    uint32_t serial;
    Micros planned;
} PendingInput;

// Decoded movers, without their looks.
typedef struct {
    uint64_t tick;
    StreamMovers movers;
} DecodedFrame;

enum { FRAMES_KEPT = 4 };

struct Bot {
    Session session; // first, so that its hooks can find the rest
    Run *run;
    uint32_t index;
    const BotBehaviour *behaviour;
    Random random;
    Link *link;
    DelayLine outbound, inbound;
    bool is_connecting, is_seated, has_joined, is_stalled, has_quit;
    uint32_t leave_request; // the request that it waits for before it hangs up
    Micros next_change;     // when it next connects, stalls, reads on or leaves
    Micros asked_at;        // for its seat; 0 once it has it
    uint32_t strength_request;
    Micros first_input; // input k is planned k / input_rate after this
    uint64_t inputs_planned;
    LIST(PendingInput) awaited;

    double heading;
    uint32_t shared_mover, target;
    Micros next_choice;

    bool is_audited;
    DecodedFrame frames[FRAMES_KEPT];
    uint32_t frame_count;
};

typedef struct {
    uint64_t inputs_sent, snapshots, bytes;
    double bot_seconds; // for which the bots that read were seated
} Traffic;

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
    bool has_histogram; // the daemon can give one of its ticks
    uint32_t stats_request;
    json_t *first_stats, *sampled_stats, *stats, *json_snapshot;
} Monitor;

typedef struct {
    const char *text;
    char metric[32];
    bool below, or_equal;
    double limit;
} Threshold;

typedef enum { PHASE_PREPARING, PHASE_RUNNING, PHASE_DRAINING, PHASE_LEAVING, PHASE_OVER } Phase;

struct Run {
    const Cli *cli;
    double clients, duration, ramp, input_rate, snapshot_rate, view, seed, force;
    LIST(BotBehaviour) behaviours;
    LIST(Threshold) thresholds;
    json_t *join; // the fields that every bot's has
    Micros next_strength_request;

    uv_loop_t loop;
    struct addrinfo *addresses;     // of the daemon's host
    const struct addrinfo *address; // the one being tried, or that answered
    Phase phase;
    Micros started, stopped, counted, phase_ends, next_sample, next_progress;
    double cpu_used; // s, by this process while it ran
    Monitor monitor;
    LIST(Bot) bots;
    LIST(Micros) due; // for each bot, apart from it so that finding those that are due is quick
    uint32_t links, connecting, seated, readers, quitters, awaited;
    Input wanted; // by the bot that is thinking

    // Of the room that the monitor is in. With --scene, the others are taken to be like it.
    Name room;
    Vec size;
    json_t *actions;
    Box audited_box; // UNSET: everything
    IndexList shared_movers;

    json_t *rooms; // those that the bots have been in, as keys
    uint64_t joined, joins, unconfirmed, gaps, audits, audited_movers;
    Traffic traffic, sampled_traffic;
    Histogram latency, lag, join_times, recent_latency, recent_lag;
    Histogram ticks; // the daemon's, since the run began
    double peak_memory;
    LIST(Sample) samples;
    json_t *errors; // how many of each cause
    char failure[ERROR_MESSAGE_BYTES];
};
