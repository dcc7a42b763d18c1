// What a run is to do, as its options say. It does not change while a run lasts.
#pragma once

#include "client/cli/cli.h"
#include "client/load/thresholds.h"
#include "proto/schema/limits.h"

typedef struct Bot Bot;

// A kind of bot.
typedef struct {
    char *name;
    // Says with bot_want what to hold until the next call. NULL for one that sends no input.
    void (*think)(Bot *bot, Micros now);
    Buffer script; // compiled, if it is in Lua
    double share;
    bool looks; // it needs the movers, so it decodes them
    bool stalls, churns;
} BotBehaviour;

// The number of bots goes evenly from that of the stage before, or from none, to `clients`.
typedef struct {
    double clients, seconds;
} Stage;

typedef struct {
    const Cli *cli;
    LIST(Stage) stages;
    double threads; // 0: as many as the load calls for
    double input_rate, snapshot_rate, view, seed, force;
    LIST(BotBehaviour) behaviours;
    Thresholds thresholds;
    json_t *join; // the fields that every bot's has
} Plan;

static inline double plan_duration(const Plan *plan) {
    double seconds = 0;
    list_each (stage, &plan->stages)
        seconds += stage->seconds;
    return seconds;
}

static inline uint32_t plan_peak(const Plan *plan) {
    double peak = 0;
    list_each (stage, &plan->stages)
        peak = greater(peak, stage->clients);
    return (uint32_t)peak;
}

// A room has fewer places than a daemon has connections, and the monitor takes one.
static inline uint32_t plan_most_clients(const Plan *plan) {
    return json_object_get(plan->join, "scene") ? 19000 : MAX_PLAYERS - 1;
}

// Free it even if this fails.
bool plan_read(Plan *plan, const Cli *cli, Error *error);
void plan_free(Plan *plan);

// How many bots there should be, so many seconds into the run.
uint32_t plan_clients_at(const Plan *plan, double seconds);
// Makes it a ramp to so many bots, and a time with all of them.
void plan_set_ramp(Plan *plan, double clients, double ramp, double hold);
