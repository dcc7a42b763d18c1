// Makes a recording's entries: the room's journal, and beside it what a viewer saw, so that
// playback need not simulate.
#pragma once

#include "server/room/room.h"

typedef struct Recorder Recorder;

// Attaches to the room, and appends the recording's first record to `head`.
Recorder *recorder_start(Room *room, Buffer *head);
void recorder_stop(Recorder *recorder);

// Adds the room as it now stands, if it has changed. Each tick does this by itself.
void recorder_capture(Recorder *recorder);

// The entries so far, for the caller to store and to empty.
Buffer *recorder_entries(Recorder *recorder);
