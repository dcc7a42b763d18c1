#include "server/daemon/system_disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

static int checked(int result) {
    return result < 0 ? -errno : result;
}

static int open_folder(const char *path) {
    return checked(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

static int sync_folder(UNUSED Disk *disk, const char *path) {
    int folder = open_folder(path), errnum = folder < 0 ? folder : checked(fsync(folder));
    close(folder);
    return errnum;
}

// The descriptor stays open, since the lock lasts as long as it does.
static int claim(Disk *disk, const char *path) {
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%s/..", path);
    if (mkdir(path, S_IRWXU) == 0)
        sync_folder(disk, parent);
    else if (errno != EEXIST)
        return -errno;
    int folder = open_folder(path),
        errnum = folder < 0 ? folder : checked(flock(folder, LOCK_EX | LOCK_NB));
    struct stat status;
    // A sticky folder, such as /tmp, belongs to everyone, and must not be closed to them.
    if (!errnum && fstat(folder, &status) == 0 && status.st_mode & S_ISVTX)
        errnum = -EPERM;
    errnum = errnum ? errnum : checked(fchmod(folder, S_IRWXU));
    if (errnum)
        close(folder);
    return errnum;
}

static int list(UNUSED Disk *disk, const char *path, Buffer *names) {
    int handle = open_folder(path);
    if (handle < 0)
        return handle;
    DIR *folder = fdopendir(handle);
    if (!folder) {
        close(handle);
        return -ENOMEM;
    }
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(folder)); errno = 0)
        buffer_add(names, entry->d_name, strlen(entry->d_name) + 1);
    int errnum = -errno;
    closedir(folder);
    return errnum;
}

static int read_all(int file, Blob *blob) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return -errno;
    if (!(blob->bytes = malloc((size_t)status.st_size + 1)))
        return -ENOMEM;
    size_t size = (size_t)status.st_size;
    ssize_t got = 0;
    while (blob->length < size &&
           (got = read(file, blob->bytes + blob->length, size - blob->length)) > 0)
        blob->length += (size_t)got;
    return got < 0 ? -errno : 0;
}

static int read_file(UNUSED Disk *disk, const char *path, Blob *blob) {
    int file = checked(open(path, O_RDONLY | O_CLOEXEC)),
        errnum = file < 0 ? file : read_all(file, blob);
    close(file);
    return errnum;
}

static int create(UNUSED Disk *disk, const char *path, Creation creation) {
    return checked(
        open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (creation == CREATE_NEW ? O_EXCL : O_TRUNC),
             S_IRUSR | S_IWUSR));
}

static int write_file(UNUSED Disk *disk, int file, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t written = write(file, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return -errno;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

static int sync_file(UNUSED Disk *disk, int file) {
    return checked(fdatasync(file));
}

static void close_file(UNUSED Disk *disk, int file) {
    close(file);
}

static int truncate_file(UNUSED Disk *disk, const char *path, size_t length) {
    return checked(truncate(path, (off_t)length));
}

static int rename_file(UNUSED Disk *disk, const char *from, const char *to) {
    return checked(rename(from, to));
}

static int remove_file(UNUSED Disk *disk, const char *path) {
    return checked(unlink(path));
}

static void on_work(uv_work_t *work) {
    job_run(work->data);
}

static void on_worked(uv_work_t *work, UNUSED int status) {
    free(work);
}

static void start(UNUSED Disk *disk, Job *job) {
    uv_work_t *work = memory_zeroed(1, sizeof *work);
    work->data = job;
    uv_queue_work(uv_default_loop(), work, on_work, on_worked);
}

static void wait_for(UNUSED Disk *disk, Job *job) {
    while (!atomic_load(&job->is_done))
        uv_sleep(1);
}

Disk system_disk = {claim,       list,       read_file,   create,        write_file,
                    sync_file,   close_file, sync_folder, truncate_file, rename_file,
                    remove_file, start,      wait_for};
