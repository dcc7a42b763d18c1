// Where users' records are kept: SQLite, or Redis. It runs one batch of requests at a time.
#pragma once

#include "server/accounts/database.h"
#include "server/store/disk.h"

typedef struct AccountStore {
    // The requests are the store's until it is done. Each then has its outcome or, if the batch has
    // failed, none has, and it may be started again.
    void (*start)(struct AccountStore *store, AccountRequests *requests);
    // If it `waits`, the batch is done afterwards, one way or the other.
    bool (*is_done)(struct AccountStore *store, bool waits);
    void (*destroy)(struct AccountStore *store);

    bool has_succeeded;
    Error error;
} AccountStore;

// Takes over the database, and uses it on the disk's thread. With no database it makes one in
// memory, once that is needed. `disk` may be NULL.
AccountStore *sqlite_store_create(Disk *disk, Database *database);
