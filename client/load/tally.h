// What bots have done and seen. Each thread keeps one, and hands it in to the run's.
#pragma once

#include "base/histogram.h"
#include "proto/schema/json.h"

enum { MAX_TALLY_NAMES = 256 };

// Zero it to start.
typedef struct {
    uint64_t inputs_sent, snapshots, bytes, says;
    uint64_t attempts; // to join, and commands: whatever could have been an error
    uint64_t joined, joins, unconfirmed, gaps, audits, audited_movers;
    double seated_seconds; // of all the bots
    double bot_seconds;    // the same, of those that never stall
    Histogram latency, lag, join_times, say_times;
    // Counts by name. Each is NULL until it has one.
    json_t *errors, *rooms, *passed, *failed, *counters;
    char failure[ERROR_MESSAGE_BYTES]; // why the run must end
} Tally;

// Returns false if that would be one name too many.
bool tally_count(json_t **counts, const char *name, double add, size_t most_names);
double tally_sum(json_t *counts);

// Counts one more error with this cause.
void tally_error(Tally *tally, const char *cause);
// Ends the run as a failed one.
void tally_fail(Tally *tally, const char *format, ...) __attribute__((format(printf, 2, 3)));

void tally_add(Tally *into, const Tally *from);
void tally_clear(Tally *tally);
