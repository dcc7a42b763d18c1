// Reads a recording's frames, forwards or from any tick. It knows nothing of rooms.
#pragma once

#include "proto/schema/json.h"
#include "proto/wire/turns.h"
#include "server/replay/recorded_geometry.h"
#include "server/replay/recorded_levels.h"
#include "server/store/records.h"

// A place in the file.
typedef struct {
    uint32_t record;
    Reader rest; // of that record
    uint64_t tick;
} RecordingCursor;

typedef struct {
    RecordFile file;
    LIST(RecordingCursor) keyframes;
    RecordedLevels levels;
    uint64_t last_tick;
    uint32_t last_player;

    RecordingCursor cursor;
    uint32_t ticks_waiting; // still to pass before the entries at the cursor

    // As of the cursor's tick. The readers are the bodies of the latest entries of their kinds.
    StreamMovers movers, scratch;
    Turns turns, turns_scratch;
    Reader scene, state, roster; // the first is only the start of its entry
    RecordedGeometry geometry;
    const void *geometry_entry; // where the latest that changed either of those is in the file
    uint64_t hash;
    bool has_moved;      // since its user last cleared this
    LIST(Reader) events; // the same
} RecordingReader;

// Takes over the file. On failure, `reader->cursor.rest` is where it is malformed. Close it either
// way.
bool recording_reader_open(RecordingReader *reader, RecordFile *file);
void recording_reader_close(RecordingReader *reader);

// Each goes to the end of that tick, or as near as the recording has it. False if a frame is
// malformed.
bool recording_reader_play_to(RecordingReader *reader, uint64_t tick);
bool recording_reader_seek(RecordingReader *reader, uint64_t tick);

// Says that the file is malformed where `in` stands. Returns false.
bool recording_refuse(const RecordFile *file, const char *path, const Reader *in, Error *error);
