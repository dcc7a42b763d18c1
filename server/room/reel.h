// Reads a recording's frames, forwards or from any tick. It knows nothing of rooms.
#pragma once

#include "proto/schema/json.h"
#include "proto/wire/tile.h"
#include "server/store/records.h"

// A place in the file.
typedef struct {
    uint32_t record;
    Reader rest; // of that record
    uint64_t tick;
} Cue;

typedef struct {
    RecordFile file;
    LIST(Cue) keyframes;
    uint64_t last_tick;
    uint32_t last_player;

    Cue cue;
    uint32_t ticks_waiting; // that the entries at the cue come after

    // As of the cue's tick. The readers are the bodies of the latest entries of their kinds.
    StreamMovers movers, scratch;
    Reader scenery, state, roster;
    uint64_t hash;
    bool has_moved;      // since its user last cleared this
    LIST(Reader) events; // the same
} Reel;

// Takes over the file. On failure, `reel->cue.rest` is where it is malformed. Close it either way.
bool reel_open(Reel *reel, RecordFile *file);
void reel_close(Reel *reel);

// Each goes to the end of that tick, or as near as the recording has it. False if a frame is
// malformed.
bool reel_play_to(Reel *reel, uint64_t tick);
bool reel_seek(Reel *reel, uint64_t tick);
