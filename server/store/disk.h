// The files and the second thread that storage needs, so that tests can supply ones that fail.
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"
#include "base/clock.h"

typedef struct {
    char *bytes;
    size_t length;
} Blob;

// Work for the other thread. Whoever started it touches nothing of it until it is done.
typedef struct Job {
    void (*run)(struct Job *job);
    atomic_bool is_done;
    Micros rank; // of the jobs that wait for a worker, the least goes first
} Job;

typedef enum { CREATE_NEW, CREATE_OVER } Creation;

// Calls that return int give a negative errno on failure. Files are private to the user.
typedef struct Disk {
    // Makes the folder if need be, and keeps other processes out of it until this one ends.
    int (*claim)(struct Disk *disk, const char *folder);
    int (*list)(struct Disk *disk, const char *folder, Buffer *names); // each ends with a NUL
    int (*read)(struct Disk *disk, const char *path, Blob *blob);      // the caller frees the bytes
    int (*create)(struct Disk *disk, const char *path, Creation creation); // returns a handle
    int (*write)(struct Disk *disk, int file, const void *bytes, size_t length);
    int (*sync)(struct Disk *disk, int file);
    void (*close)(struct Disk *disk, int file);
    int (*sync_folder)(struct Disk *disk, const char *folder);
    int (*truncate)(struct Disk *disk, const char *path, size_t length);
    int (*rename)(struct Disk *disk, const char *from, const char *to);
    int (*remove)(struct Disk *disk, const char *path);

    void (*start)(struct Disk *disk, Job *job);
    void (*wait)(struct Disk *disk, Job *job);
} Disk;

// For the disk to call, on the other thread.
static inline void job_run(Job *job) {
    job->run(job);
    atomic_store(&job->is_done, true);
}

// Without a disk, the job runs here and now.
static inline void disk_start(Disk *disk, Job *job, void (*run)(Job *job)) {
    job->run = run;
    atomic_store(&job->is_done, false);
    if (disk)
        disk->start(disk, job);
    else
        job_run(job);
}

static inline bool disk_is_done(Disk *disk, Job *job, bool waits) {
    if (waits && disk)
        disk->wait(disk, job);
    return atomic_load(&job->is_done);
}
