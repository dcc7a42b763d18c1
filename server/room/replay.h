// Playing a recording, and checking one. A replay is a room whose world is never stepped: each
// frame puts the movers where they were, so every op that reads, and both streams, work as they
// always do.
#pragma once

#include "server/room/room.h"
#include "server/store/records.h"

// Takes over the file, even on failure. `path` names the room.
Room *replay_open(RecordFile *file, const char *path, Clock clock, Error *error);
void replay_free(Replay *replay);

// In place of a tick.
void replay_advance(Room *room);

// Runs an op that a replay treats in its own way, or refuses one that would change the past.
// Returns false, with `*done` untouched, for the rest.
bool replay_intercept(Room *room, const Command *command, json_t *reply, Error *error, bool *done);

// Takes out of a reply what a recording does not hold, and adds what only a replay has.
void replay_amend(const Room *room, Op op, json_t *reply);

// verify.c

typedef struct {
    uint64_t first_tick, tick; // `tick` is the last, or the first whose hash differs
    uint32_t engine;           // the version that made the recording
    bool differs;
} Verdict;

// Simulates a recording from its commands. Returns false if it is malformed.
bool recording_verify(const RecordFile *file, const char *path, Clock clock, Verdict *verdict,
                      Error *error);

// Says that the file is malformed where `in` stands. Returns false.
bool recording_refuse(const RecordFile *file, const char *path, const Reader *in, Error *error);
