// A data folder as a Store.
#include <stdio.h>

#include "server/store/folder.h"

typedef struct {
    Store store;
    Job job;
    Folder folder;
    StoreWrite *write;
} FolderStore;

// On the disk's thread.
static void write_out(Job *job) {
    FolderStore *own = CONTAINER_OF(job, FolderStore, job);
    Folder *folder = &own->folder;
    StoreWrite *write = own->write;
    int errnum = 0;
    if (write->skips_record)
        folder->journal_bytes = 0;
    else if (!write->make || folder->journal >= 0)
        errnum = folder_append(folder, &write->record, write->syncs);
    if (write->make)
        errnum = folder_checkpoint(folder, write->make, write->context);
    if (errnum)
        snprintf(write->failure, sizeof write->failure, "the data folder cannot be written: %s",
                 strerror(-errnum));
}

static void start(Store *store, StoreWrite *write) {
    FolderStore *own = (FolderStore *)store;
    own->write = write;
    disk_start(own->folder.disk, &own->job, write_out);
}

static bool is_done(Store *store, bool waits) {
    FolderStore *own = (FolderStore *)store;
    return disk_is_done(own->folder.disk, &own->job, waits);
}

static void destroy(Store *store) {
    folder_close(&((FolderStore *)store)->folder);
    free(store);
}

Store *folder_store_create(const Folder *folder) {
    FolderStore *own = memory_zeroed(1, sizeof *own);
    own->store = (Store){"the disk", start, is_done, .destroy = destroy};
    own->folder = *folder;
    return &own->store;
}
