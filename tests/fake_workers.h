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
    const char *slow_prefix;     // a job of a room whose name begins so takes a second
    Random random;
    LIST(HeldJob) jobs;
} FakeWorkers;

// Set the other members yourself.
Workers fake_workers(uint32_t count);
