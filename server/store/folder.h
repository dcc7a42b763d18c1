// A data folder: numbered checkpoints, each with the journal of what came after it. It deals in
// bytes, and knows nothing of what they mean.
#pragma once

#include "server/store/records.h"
#include "server/store/store.h"

enum { FOLDER_PATH_BYTES = 4096 };

// Only one thread at a time may use it.
typedef struct {
    Disk *disk;
    char path[FOLDER_PATH_BYTES - 64];
    uint32_t generation;    // of the newest files
    uint32_t fallback;      // the newest checkpoint that is known to be good
    int journal;            // its handle, or negative while nothing can be appended
    uint64_t journal_bytes; // 0 if the journal lacks anything that has happened
} Folder;

// What a folder held.
typedef struct {
    // Given each sound checkpoint in turn, newest first, until it takes one.
    bool (*decode)(void *context, const RecordFile *checkpoint, const char *path, Error *error);
    void *context;
    RecordFile checkpoint;     // without records, if the folder was new
    LIST(RecordFile) journals; // oldest first; the first record of each is the folder's own
    Buffer notes;              // lines for the log
} Contents;

// Locks the folder and reads it. Set the contents' `decode` first, and free them afterwards either
// way.
bool folder_open(Folder *folder, Disk *disk, const char *path, Contents *contents, Error *error);
void contents_free(Contents *contents);
void folder_close(Folder *folder);

// These return 0 or a negative errno. After a failure, only a checkpoint can follow.
int folder_append(Folder *folder, const Buffer *record, bool sync);
int folder_checkpoint(Folder *folder, RecordMaker *make, void *context);

// Takes over an open folder, and writes to it on the disk's thread.
Store *folder_store_create(const Folder *folder);

// For this folder's files alone.

typedef char FolderPath[FOLDER_PATH_BYTES];

// Returns `path`.
const char *folder_file(const Folder *folder, FileKind kind, uint32_t generation,
                        const char *suffix, FolderPath path);

// The generations of which the folder has that kind of file, in rising order.
int folder_list(const Folder *folder, FileKind kind, IndexList *generations);
