#include "tests/fake_workers.h"

#include "server/service/hosted_room.h"

// It runs when a thread takes it, and is kept from the service until it is done.
static void run(FakeWorkers *fake, HeldJob *held) {
    const char *name = ((const HostedRoom *)held->job)->name, *prefix = fake->slow_prefix;
    bool is_slow = prefix && strncmp(name, prefix, strlen(prefix)) == 0;
    Micros now = *fake->now, reading_takes = *fake->reading_takes;
    *fake->reading_takes = is_slow ? 30 * MILLISECOND : reading_takes;
    job_run(held->job);
    *fake->now = now;
    *fake->reading_takes = reading_takes;
    held->done =
        now + (is_slow ? SECOND : random_below(&fake->random, (uint32_t)fake->longest + 1));
}

static void start(Workers *workers, Job *job) {
    list_push(&((FakeWorkers *)workers)->jobs, (HeldJob){job, 0});
}

static Job *take_done(Workers *workers, bool waits) {
    FakeWorkers *fake = (FakeWorkers *)workers;
    for (uint32_t i = 0; i < fake->jobs.count && i < workers->count; i++) {
        HeldJob *held = &fake->jobs.items[i];
        if (!held->done)
            run(fake, held);
        if (held->done <= *fake->now || waits) {
            Job *job = held->job;
            list_remove(&fake->jobs, i);
            return job;
        }
    }
    return NULL;
}

Workers fake_workers(uint32_t count) {
    return (Workers){count, start, take_done};
}
