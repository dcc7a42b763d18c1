// SQLite as an AccountStore.
#include "server/accounts/account_store.h"

typedef struct {
    AccountStore store;
    Job job;
    Disk *disk;
    Database *database;
    AccountRequests *requests;
} SqliteStore;

// On the disk's thread.
static void run_batch(Job *job) {
    SqliteStore *own = CONTAINER_OF(job, SqliteStore, job);
    Error *error = &own->store.error;
    if (!own->database)
        own->database = database_open(NULL, error);
    own->store.has_succeeded = own->database && database_run(own->database, own->requests, error);
}

static void start(AccountStore *store, AccountRequests *requests) {
    SqliteStore *own = (SqliteStore *)store;
    own->requests = requests;
    disk_start(own->disk, &own->job, run_batch);
}

static bool is_done(AccountStore *store, bool waits) {
    SqliteStore *own = (SqliteStore *)store;
    return disk_is_done(own->disk, &own->job, waits);
}

static void destroy(AccountStore *store) {
    database_close(((SqliteStore *)store)->database);
    free(store);
}

AccountStore *sqlite_store_create(Disk *disk, Database *database) {
    SqliteStore *own = memory_zeroed(1, sizeof *own);
    own->store = (AccountStore){start, is_done, .destroy = destroy};
    own->disk = disk;
    own->database = database;
    return &own->store;
}
