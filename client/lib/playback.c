#include "client/lib/playback.h"

// How much slower or faster than real time the shown clock may run. It may slow more than it speeds
// up, since running out of snapshots is worse than extra delay.
#define MAX_SLOWING 0.2
#define MAX_HURRYING 0.05
#define JUMP_BEYOND 0.5 // s
#define SPARE 0.005     // s

enum { MAX_STILLS = 64 };

static void drop_oldest(Playback *playback) {
    stream_movers_release(&playback->frames.items[0].movers);
    list_free(&playback->frames.items[0].movers);
    turns_release(&playback->frames.items[0].turns);
    list_free(&playback->frames.items[0].turns);
    list_remove(&playback->frames, 0);
}

// The delay must be long enough for the next snapshot to arrive before the last has been shown. The
// one slowest arrival is ignored.
static void note_arrival(Playback *playback, double arrival, double interval) {
    playback->arrivals[playback->arrival_count++ % ARRIVALS_KEPT] = arrival;
    double latest = -INFINITY, second = -INFINITY;
    playback->earliest = arrival;
    for (uint32_t i = 0; i < playback->arrival_count && i < ARRIVALS_KEPT; i++) {
        second = greater(second, lesser(latest, playback->arrivals[i]));
        latest = greater(latest, playback->arrivals[i]);
        playback->earliest = lesser(playback->earliest, playback->arrivals[i]);
    }
    playback->wanted_offset = (playback->arrival_count > 8 ? second : latest) + interval + SPARE;
    if (playback->arrival_count == 1 ||
        fabs(playback->wanted_offset - playback->offset) > JUMP_BEYOND)
        playback->offset = playback->wanted_offset;
}

void playback_add(Playback *playback, const Replica *replica, Micros now) {
    const SnapshotContext *context = &replica->context;
    double rate = (double)context->rate * context->speed / NORMAL_SPEED;
    PlaybackFrame frame = {.time = (double)replica->tick / rate};
    frame.changed = frame.time - (double)replica->span / rate;
    double arrival = to_seconds(now) - frame.time;
    bool jumped = context->epoch != playback->epoch ||
                  (playback->frames.count &&
                   frame.time < playback->frames.items[playback->frames.count - 1].time);
    while (playback->frames.count &&
           (jumped || context->paused || playback->frames.count == MAX_STILLS))
        drop_oldest(playback);
    // After a stall, the backlog says nothing about the network as it is now.
    if (jumped || playback->paused || arrival < playback->wanted_offset - 2 * JUMP_BEYOND)
        playback->arrival_count = 0;
    playback->epoch = context->epoch;
    playback->paused = context->paused;
    // A slow replay has a new tick less often than it sends snapshots.
    note_arrival(playback, arrival, greater((double)context->stride / context->rate, 1 / rate));
    replica_list_movers(replica, &frame.movers);
    replica_list_turns(replica, &frame.turns);
    list_push(&playback->frames, frame);
    playback_at(playback, now);
}

Blend playback_at(Playback *playback, Micros now) {
    double elapsed = to_seconds(now - playback->slewed);
    playback->slewed = now;
    playback->offset += clamp(playback->wanted_offset - playback->offset, -MAX_HURRYING * elapsed,
                              MAX_SLOWING * elapsed);
    double time = to_seconds(now) - playback->offset;
    while (playback->frames.count > 1 && playback->frames.items[1].time <= time)
        drop_oldest(playback);
    const PlaybackFrame *from = playback->frames.items, *to = from + (playback->frames.count > 1);
    double start = greater(from->time, to->changed);
    return (Blend){from, to,
                   to->time > start ? clamp((time - start) / (to->time - start), 0, 1) : 0,
                   clamp(time, from->time, to->time)};
}

void playback_free(Playback *playback) {
    while (playback->frames.count)
        drop_oldest(playback);
    list_free(&playback->frames);
}
