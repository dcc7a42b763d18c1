#include "client/predict/lead.h"

// How much faster or slower than real time it may run. A late input spoils a prediction, and an
// early one only lengthens it.
#define MAX_HURRYING 0.15
#define MAX_SLOWING 0.05

#define JUMP_BEYOND 0.25 // s
#define MAX_MARGIN 0.1   // s over the median, so that a stall does not count as jitter

enum { SETTLING_OFFSETS = 4 };

void lead_note_stamp(Lead *lead, uint64_t tick, double now) {
    lead->stamps[lead->stamp_count++ % STAMPS_KEPT] = (Stamp){tick, now};
}

static const Stamp *latest_stamp(const Lead *lead, uint64_t tick) {
    for (uint32_t age = 1; age <= lead->stamp_count && age <= STAMPS_KEPT; age++)
        if (lead->stamps[(lead->stamp_count - age) % STAMPS_KEPT].tick == tick)
            return &lead->stamps[(lead->stamp_count - age) % STAMPS_KEPT];
    return NULL;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Nearly the slowest of the latest inputs. Each arrival is known only to its tick, and rounded
// down, so the greatest is also the truest.
static double wanted_offset(const Lead *lead) {
    uint32_t count = lead->offset_count < OFFSETS_KEPT ? lead->offset_count : OFFSETS_KEPT;
    double sorted[OFFSETS_KEPT];
    memcpy(sorted, lead->offsets, sizeof sorted);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    return lesser(sorted[count - 1 - (count > SETTLING_OFFSETS)],
                  sorted[(count - 1) / 2] + MAX_MARGIN);
}

void lead_take_arrival(Lead *lead, Arrival arrival, uint32_t rate, double now) {
    const Stamp *stamp = arrival.tick ? latest_stamp(lead, arrival.tick) : NULL;
    if (!stamp)
        return;
    lead->offsets[lead->offset_count++ % OFFSETS_KEPT] =
        ((double)arrival.tick - arrival.early) / rate - stamp->sent;
    lead->wanted_offset = wanted_offset(lead);
    if (lead->offset_count == 1 || fabs(lead->wanted_offset - lead->offset) > JUMP_BEYOND) {
        lead->offset = lead->wanted_offset;
        lead->slewed = now;
    }
}

double lead_time(Lead *lead, double now) {
    assert(lead_is_known(lead));
    double elapsed = greater(now - lead->slewed, 0);
    lead->slewed += elapsed;
    lead->offset +=
        clamp(lead->wanted_offset - lead->offset, -MAX_SLOWING * elapsed, MAX_HURRYING * elapsed);
    return now + lead->offset;
}
