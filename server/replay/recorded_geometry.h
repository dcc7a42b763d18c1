// The walls, zones and links of a recording at one moment, as pieces of its file.
#pragma once

#include "base/buffer.h"

typedef struct {
    uint32_t id;
    Reader bytes;
} RecordedItem;

// Zero it to start.
typedef struct {
    Reader head;              // the layers and the medium
    LIST(RecordedItem) items; // by id
    uint32_t last_id;
} RecordedGeometry;

// Takes the whole geometry, or changes to it. Returns false if the bytes are bad.
bool recorded_geometry_take(RecordedGeometry *geometry, Reader in, bool is_whole);

// As instance_write_geometry would.
void recorded_geometry_write(const RecordedGeometry *geometry, Buffer *out);
