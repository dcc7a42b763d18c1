// Paces one client's stream by its acks. The transport drops what does not fit its buffers without
// a word, and a slow reader gets the oldest data first, so little is ever sent ahead.
#pragma once

#include <stdbool.h>

#include "base/clock.h"
#include "base/memory.h"

typedef struct {
    uint32_t n, parts_so_far;
    uint32_t bytes;
    bool completes; // it is the last part of its snapshot
    Micros time;
    uint64_t event_cursor;
} Sent;

typedef struct {
    LIST(Sent) unacked;
    size_t bytes;
    Micros quickest;   // the shortest round trip; 0 until there is one
    Micros late_since; // since when every round trip has been far longer, or 0
    bool draining;     // nothing is sent until all is acked
    bool may_probe;    // one more snapshot may go, as the ones before seem lost
    Micros probe_wait;
} Window;

typedef struct {
    bool congested;        // the link cannot carry this rate
    uint64_t event_cursor; // of the snapshot that this ack completed, or 0
} AckResult;

bool window_is_open(const Window *window, Micros now, size_t byte_limit);
void window_sent(Window *window, Sent sent);

// `interval` is the time between snapshots.
AckResult window_acked(Window *window, uint32_t n, uint32_t parts, Micros now, Micros interval);
