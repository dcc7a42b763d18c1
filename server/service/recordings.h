// The recording that the service makes. Its writer is touched only while its room is at home.
#pragma once

#include "server/service/state.h"

// The writer, if this room is recorded and a write is due. The room's next turn must then end with
// recording_writer_capture, and be followed by recordings_write.
RecordingWriter *recordings_due_for(const Service *service, const HostedRoom *hosted, Micros now);
void recordings_write(Service *service);

// Writes the rest of a room that has closed.
void recordings_work(Service *service, Micros now);

void recordings_finish(Service *service);
