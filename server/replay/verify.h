// Checks that a recording's commands lead to the hashes that it holds.
#pragma once

#include "base/clock.h"
#include "server/store/records.h"

typedef struct {
    uint64_t first_tick, tick; // `tick` is the last, or the first whose hash differs
    uint32_t engine;           // the version that made the recording
    bool differs;
} Verdict;

// Simulates the recording. Returns false if it is malformed.
bool recording_verify(const RecordFile *file, const char *path, Clock clock, Verdict *verdict,
                      Error *error);
