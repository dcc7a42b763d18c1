// What checkpoints, journals and recordings share: a header that names the kind and its version,
// and then checksummed records. docs/formats.md gives the bytes.
#pragma once

#include "base/error.h"
#include "server/store/disk.h"

enum { FORMAT_VERSION = 3, FILE_HEADER_BYTES = 16, RECORD_HEADER_BYTES = 12 };

typedef enum { FILE_CHECKPOINT = 'C', FILE_JOURNAL = 'J', FILE_RECORDING = 'R' } FileKind;

void file_header_write(FileKind kind, Buffer *out);
void record_write(const void *bytes, size_t length, Buffer *out);

// A file that has been read and checked.
typedef struct {
    Blob blob;
    uint32_t format; // its version, which those who read its records must heed
    LIST(Reader) records;
    size_t whole_bytes; // less than its length if it ends in a write that was cut short
    bool is_newer;      // it was refused for its version, rather than for damage
} RecordFile;

// An error names the file, and the offset of any damage. Free it afterwards either way.
bool record_file_read(RecordFile *file, Disk *disk, const char *path, FileKind kind, Error *error);
void record_file_free(RecordFile *file);

// Within a record, an entry is a byte for its kind, and a sized body.
static inline void entry_write(Buffer *out, int kind, const Buffer *body) {
    buffer_add_byte(out, (uint8_t)kind);
    buffer_add_sized(out, body->items, body->count);
}
