// The way from a rig's service to a real Redis, on the fake clock: the script is told the time, and
// each call is delayed, lost or held up as a seed has it.
#pragma once

#include "base/clock.h"
#include "base/random.h"
#include "server/cluster/link.h"

// Starts a Redis for this process, on a socket of its own, or empties the one that it has.
void test_redis_reset(void);
// Runs a command, whose words are split at its spaces, and returns its reply if that is a number.
long long test_redis_do(const char *command);

typedef struct {
    Buffer arguments;
    Micros arrives;
} LateCall;

typedef struct {
    RedisLink link; // first, so that its calls can find the rest
    const Micros *now;
    Random random;
    const char *prefix;
    Micros longest;   // that a call takes each way
    Micros cut_until; // nothing gets through before then

    // The call that is under way
    Buffer arguments, reply;
    Micros called, arrives, returns;
    bool is_answered;

    LIST(LateCall) late; // those that were given up on, and have yet to arrive
} FakeLink;

FakeLink fake_link(const Micros *now, uint64_t seed);
// Delivers what has arrived. The network does so whether or not the daemon is running.
void fake_link_work(FakeLink *link);
void fake_link_free(FakeLink *link);
