// Turns snapshots that arrive unevenly into smooth motion, by showing a moment a little in the
// past. How far back follows the jitter, and the clock slews to it rather than jump.
#pragma once

#include "base/clock.h"
#include "client/lib/replica.h"

enum { ARRIVALS_KEPT = 48 };

typedef struct {
    double time;    // s in the room, divided by its speed
    double changed; // since when the movers have been on their way here
    StreamMovers movers;
    Turns turns;
} PlaybackFrame;

// Zero it to start.
typedef struct {
    LIST(PlaybackFrame) frames;     // oldest first
    double arrivals[ARRIVALS_KEPT]; // our time less the room's, at each arrival
    uint32_t arrival_count;
    double offset, wanted_offset; // our time less the time shown
    double earliest;              // of the arrivals
    Micros slewed;
    uint32_t epoch;
    bool paused;
} Playback;

typedef struct {
    const PlaybackFrame *from, *to;
    double share, time;
} Blend;

void playback_add(Playback *playback, const Replica *replica, Micros now);

// There must have been a snapshot.
Blend playback_at(Playback *playback, Micros now);
void playback_free(Playback *playback);
