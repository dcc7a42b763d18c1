// Writes a room's recording to a file, on the disk's thread.
#pragma once

#include "server/room/room.h"
#include "server/store/disk.h"

typedef struct RecordingWriter RecordingWriter;

// Takes over an empty file, and waits until the start of the recording is in it.
RecordingWriter *recording_writer_start(Disk *disk, int file, Room *room);

bool recording_writer_is_due(const RecordingWriter *writer, Micros now);

// Records the room as it now stands. That is the costly part of a write, for the room's own thread.
void recording_writer_capture(RecordingWriter *writer);

// Call it when it is due, while nothing else touches the room.
void recording_writer_work(RecordingWriter *writer, Micros now);

// Ends the recording if it is of this room, which may then be destroyed.
void recording_writer_release_room(RecordingWriter *writer, const Room *room);

// Why the recording has ended early, or NULL. It cannot have a gap, so it never starts again.
const char *recording_writer_failure(const RecordingWriter *writer);

// Ends the recording, and waits until all of it is written. After this, only its failure may be
// asked.
void recording_writer_finish(RecordingWriter *writer);
void recording_writer_free(RecordingWriter *writer);
