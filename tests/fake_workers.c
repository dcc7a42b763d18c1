#include "tests/fake_workers.h"

#include "server/service/hosted_room.h"

// It runs when a thread takes it, and is kept from the service until it is done.
static void run(FakeWorkers *fake, HeldJob *held) {
    HostedRoom *hosted = (HostedRoom *)held->job;
    const char *prefix = fake->slow_prefix;
    bool is_slow = prefix && strncmp(hosted->name, prefix, strlen(prefix)) == 0 &&
                   hosted->summary.tick % fake->slow_every == 0;
    Micros now = *fake->now, reading_takes = *fake->reading_takes;
    *fake->reading_takes = is_slow ? 3 * fake->slow_turn / 100 : reading_takes;
    job_run(held->job);
    hosted->took = is_slow ? fake->slow_turn : hosted->took;
    *fake->now = now;
    *fake->reading_takes = reading_takes;
    held->done = now + (is_slow ? fake->slow_turn
                                : random_below(&fake->random, (uint32_t)fake->longest + 1));
}

static void start(Workers *workers, Job *job) {
    FakeWorkers *fake = (FakeWorkers *)workers;
    uint32_t position = fake->jobs.count;
    while (position > workers->count && fake->jobs.items[position - 1].job->rank > job->rank)
        position--;
    list_insert(&fake->jobs, position, (HeldJob){job, 0});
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
