// A disk in memory that can fail, stall, and lose power.
#pragma once

#include "server/store/disk.h"

typedef struct {
    Buffer bytes;
    uint32_t synced;
} FakeFile;

typedef struct {
    char path[64];
    uint32_t file;
} FakeName;

typedef LIST(FakeName) FakeNames;

typedef struct {
    Disk disk; // first, so that its calls can find the rest
    LIST(FakeFile) files;
    FakeNames names, synced_names;
    uint32_t calls, fail_from, fail_until; // the calls so numbered fail; a write fails halfway
    bool is_stuck;                         // jobs wait until fake_disk_run_jobs
    LIST(Job *) jobs;
} FakeDisk;

FakeDisk *fake_disk_create(void);
FakeDisk *fake_disk_copy(const FakeDisk *from);
void fake_disk_destroy(FakeDisk *fake);

void fake_disk_run_jobs(FakeDisk *fake);

// Forgets all that was not synced.
void fake_disk_lose_power(FakeDisk *fake);

// NULL if there is no such file.
Buffer *fake_disk_file(const FakeDisk *fake, const char *path);
void fake_disk_put(FakeDisk *fake, const char *path, const void *bytes, size_t length);
