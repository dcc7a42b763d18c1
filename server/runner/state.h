// The data of a Runner. Only this folder's files include it.
#pragma once

#include "server/room/hooks.h"
#include "server/runner/pace.h"
#include "server/runner/runner.h"
#include "server/runner/share.h"

// A connection that has joined.
typedef struct {
    uint32_t id; // the connection's
    uint32_t player;
    Stream *stream;
    TokenBucket own_time; // spent on its snapshots alone
    bool has_input;
    uint32_t input_serial;  // of the last binary input that was applied
    uint64_t input_tick;    // for which it was meant
    LIST(HeldInput) inputs; // what that input held
    uint32_t buttons;
} Member;

typedef struct {
    Errand *errand;
    uint32_t ticks_run;
    json_t *results;       // NULL until it has begun
    uint32_t stride;       // the ticks between samples, or 0 for none
    uint32_t most_sampled; // movers, in one sample
} PendingStep;

// A room that has yet to be built.
typedef struct {
    Name name;
    Scene *scene; // a reference, or NULL once it is
    RoomSetup setup;
} Blueprint;

struct Runner {
    RunnerOptions options;
    RoomTurn *turn; // the one that it is taking
    Room *room;
    Blueprint blueprint;
    bool has_started; // its rules have answered their start

    Broadcast *broadcast;
    StreamPool streams;
    LIST(Member) members; // by connection

    Pace pace;
    Micros rest_until;   // after a long tick, for the letters and the streams to have their share
    Micros last_dropped; // when it last gave up time; 0 while it keeps up
    uint64_t dropped_ticks;
    LIST(PendingStep) steps;
    EventTap tap; // of the first
    Micros next_tidy;
    size_t memory; // as last estimated, and what it has been allowed since
};

// A command, as its handler gets it.
typedef struct {
    Runner *runner;
    Errand *errand;
    const Command *command;
    Actor actor;
    bool is_deferred; // the handler will answer later
    json_t *results;
    Error *error;
} Request;

typedef bool RequestHandler(Request *request);

static inline Micros runner_now(const Runner *runner) {
    return clock_read(runner->options.room.clock);
}

// NULL if the connection has not joined. It lasts until one joins or is dismissed.
static inline Member *runner_member(const Runner *runner, uint32_t connection) {
    return list_find_id(&runner->members, connection);
}

// How the room knows a connection. A force may outlive the daemon in its data folder, and must not
// then pass for that of a later run's connection with the same id.
static inline uint64_t connection_key(const Runner *runner, uint32_t id) {
    return (uint64_t)(runner->options.run_id >> 4) << 32 | id;
}
