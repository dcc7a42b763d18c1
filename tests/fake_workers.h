// Threads for the rig's rooms, on its fake clock. A job is held for a seeded while, so that letters
// cross with a room's turns as they would on real threads, and the same way in every run.
#pragma once

#include "base/random.h"
#include "server/service/service.h"

typedef struct {
    Job *job;
    Micros done; // 0 until a thread has taken it
} HeldJob;

typedef struct {
    Workers workers;             // first, so that its calls can find the rest
    Micros *now, *reading_takes; // the rig's
    Micros longest;              // that a job takes
    const char *slow_prefix;     // of the names of the rooms that are slow
    Micros slow_turn;            // what a job of theirs takes
    uint32_t slow_every;         // ticks; at the others it is quick
    Random random;
    LIST(HeldJob) jobs;
} FakeWorkers;

// Set the other members yourself.
Workers fake_workers(uint32_t count);
