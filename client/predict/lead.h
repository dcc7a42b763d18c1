// The clock that runs ahead of the room's, by the time that an input takes to get there. The daemon
// says how early each input came, and the clock steers by that.
#pragma once

#include "proto/wire/messages.h"

enum { STAMPS_KEPT = 256, OFFSETS_KEPT = 24 };

typedef struct {
    uint64_t tick;
    double sent;
} Stamp;

// Zero it to start. An offset is the room's time at which an input arrives, less ours as it left.
typedef struct {
    Stamp stamps[STAMPS_KEPT];
    double offsets[OFFSETS_KEPT];
    uint32_t stamp_count, offset_count; // so far
    double offset, wanted_offset;
    double slewed; // when the one last moved towards the other
} Lead;

static inline bool lead_is_known(const Lead *lead) {
    return lead->offset_count > 0;
}

void lead_note_stamp(Lead *lead, uint64_t tick, double now);
void lead_take_arrival(Lead *lead, Arrival arrival, uint32_t rate, double now);

// The room's time at which an input that is sent now will be in time. It must be known.
double lead_time(Lead *lead, double now);
