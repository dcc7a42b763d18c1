// Where rooms are kept: a data folder, or Redis. It takes one write at a time, and each is atomic.
#pragma once

#include "server/store/disk.h"

// The kinds of entry in a write. docs/formats.md gives their bytes.
typedef enum {
    STORED_CHANGES = 1, // a room's own entries lie inside it
    STORED_OPEN,
    STORED_CLOSE,
    STORED_ACCOUNT,
    // Only a cluster has the rest.
    STORED_IMAGE,
    STORED_HANDOFF,
    STORED_REPLIES,
    STORED_FETCH,
} StoredKind;

enum { FIRST_CLUSTER_FORMAT = 3 };

// Fills `out` with a checkpoint's record of this number, or returns false after the last. It may be
// called on another thread. The first record has the number of rooms, which the others are, and
// then, sized, the entries that came after those.
typedef bool RecordMaker(void *context, uint32_t index, Buffer *out);

// It is the store's until it is done.
typedef struct {
    Buffer record;     // the entries since the last write
    RecordMaker *make; // NULL unless it is a checkpoint, which stands for all that came before
    void *context;
    bool syncs;
    bool skips_record; // entries before it were lost

    char failure[200];    // empty if it succeeded
    bool may_have_landed; // although it failed
} StoreWrite;

typedef struct Store {
    const char *name; // for the log
    void (*start)(struct Store *store, StoreWrite *write);
    // If it `waits`, the write is done afterwards, one way or the other.
    bool (*is_done)(struct Store *store, bool waits);
    void (*destroy)(struct Store *store);

    const char *outage; // why every write would fail now, or NULL
    bool has_gap; // it may have lost entries, so only a checkpoint can follow. Its user clears it
} Store;
