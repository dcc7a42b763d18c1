#include "tests/fake_disk.h"

#include <errno.h>

#include "base/text.h"

static bool fails(Disk *disk) {
    FakeDisk *fake = (FakeDisk *)disk;
    fake->calls++;
    return fake->calls >= fake->fail_from && fake->calls < fake->fail_until;
}

static FakeName *find(const FakeDisk *fake, const char *path) {
    list_each (name, &fake->names)
        if (strcmp(name->path, path) == 0)
            return name;
    return NULL;
}

Buffer *fake_disk_file(const FakeDisk *fake, const char *path) {
    const FakeName *name = find(fake, path);
    return name ? &fake->files.items[name->file].bytes : NULL;
}

static bool unlink_name(FakeDisk *fake, const char *path) {
    FakeName *name = find(fake, path);
    if (name)
        *name = fake->names.items[--fake->names.count];
    return name;
}

static void link_name(FakeDisk *fake, const char *path, uint32_t file) {
    FakeName name = {.file = file};
    text_copy(name.path, sizeof name.path, path);
    unlink_name(fake, path);
    list_push(&fake->names, name);
}

void fake_disk_put(FakeDisk *fake, const char *path, const void *bytes, size_t length) {
    FakeFile file = {0};
    buffer_add(&file.bytes, bytes, length);
    link_name(fake, path, fake->files.count);
    list_push(&fake->files, file);
}

static void copy_names(FakeNames *to, const FakeNames *from) {
    to->count = 0;
    list_each (name, from)
        list_push(to, *name);
}

static int claim(Disk *disk, const char *folder) {
    (void)folder;
    return fails(disk) ? -EIO : 0;
}

static int list(Disk *disk, const char *folder, Buffer *names) {
    if (fails(disk))
        return -EIO;
    list_each (name, &((FakeDisk *)disk)->names)
        if (strncmp(name->path, folder, strlen(folder)) == 0)
            buffer_add(names, name->path + strlen(folder) + 1, strlen(name->path) - strlen(folder));
    return 0;
}

static int read_file(Disk *disk, const char *path, Blob *blob) {
    const Buffer *bytes = fake_disk_file((FakeDisk *)disk, path);
    if (fails(disk) || !bytes)
        return bytes ? -EIO : -ENOENT;
    *blob = (Blob){memory_copy(bytes->items, bytes->count), bytes->count};
    return 0;
}

static int create(Disk *disk, const char *path, Creation creation) {
    FakeDisk *fake = (FakeDisk *)disk;
    if (fails(disk))
        return -ENOSPC;
    if (creation == CREATE_NEW && find(fake, path))
        return -EEXIST;
    fake_disk_put(fake, path, "", 0);
    return (int)fake->files.count - 1;
}

static int write_file(Disk *disk, int file, const void *bytes, size_t length) {
    FakeDisk *fake = (FakeDisk *)disk;
    bool failed = fails(disk);
    buffer_add(&fake->files.items[file].bytes, bytes,
               !failed                          ? length
               : fake->calls == fake->fail_from ? length / 2
                                                : 0);
    return failed ? -ENOSPC : 0;
}

static int sync_file(Disk *disk, int handle) {
    FakeFile *file = &((FakeDisk *)disk)->files.items[handle];
    if (fails(disk))
        return -EIO;
    file->synced = file->bytes.count;
    return 0;
}

static void close_file(Disk *disk, int file) {
    (void)disk, (void)file;
}

static int sync_folder(Disk *disk, const char *folder) {
    FakeDisk *fake = (FakeDisk *)disk;
    (void)folder;
    if (fails(disk))
        return -EIO;
    copy_names(&fake->synced_names, &fake->names);
    return 0;
}

static int truncate_file(Disk *disk, const char *path, size_t length) {
    Buffer *bytes = fake_disk_file((FakeDisk *)disk, path);
    if (fails(disk) || !bytes)
        return -EIO;
    bytes->count = (uint32_t)length;
    return 0;
}

static int rename_file(Disk *disk, const char *from, const char *to) {
    FakeDisk *fake = (FakeDisk *)disk;
    if (fails(disk) || !find(fake, from))
        return -EIO;
    link_name(fake, to, find(fake, from)->file);
    unlink_name(fake, from);
    return 0;
}

static int remove_file(Disk *disk, const char *path) {
    return !fails(disk) && unlink_name((FakeDisk *)disk, path) ? 0 : -EIO;
}

void fake_disk_run_jobs(FakeDisk *fake) {
    list_each (job, &fake->jobs)
        job_run(*job);
    fake->jobs.count = 0;
}

static void start(Disk *disk, Job *job) {
    FakeDisk *fake = (FakeDisk *)disk;
    list_push(&fake->jobs, job);
    if (!fake->is_stuck)
        fake_disk_run_jobs(fake);
}

static void wait_for(Disk *disk, Job *job) {
    (void)job;
    fake_disk_run_jobs((FakeDisk *)disk);
}

FakeDisk *fake_disk_create(void) {
    FakeDisk *fake = memory_zeroed(1, sizeof *fake);
    fake->disk = (Disk){claim,       list,       read_file,   create,        write_file,
                        sync_file,   close_file, sync_folder, truncate_file, rename_file,
                        remove_file, start,      wait_for};
    return fake;
}

FakeDisk *fake_disk_copy(const FakeDisk *from) {
    FakeDisk *fake = fake_disk_create();
    list_each (name, &from->names) {
        const Buffer *bytes = &from->files.items[name->file].bytes;
        fake_disk_put(fake, name->path, bytes->items, bytes->count);
    }
    return fake;
}

void fake_disk_destroy(FakeDisk *fake) {
    if (!fake)
        return;
    list_each (file, &fake->files)
        list_free(&file->bytes);
    list_free(&fake->files);
    list_free(&fake->names);
    list_free(&fake->synced_names);
    list_free(&fake->jobs);
    free(fake);
}

void fake_disk_lose_power(FakeDisk *fake) {
    copy_names(&fake->names, &fake->synced_names);
    list_each (file, &fake->files)
        file->bytes.count = file->synced < file->bytes.count ? file->synced : file->bytes.count;
}
