// Writing to a data folder. A crash between any two calls leaves one that opens.
#include "server/store/folder.h"

#include <errno.h>
#include <stdio.h>

static const char *stem_of(FileKind kind) {
    return kind == FILE_CHECKPOINT ? "checkpoint-" : "journal-";
}

const char *folder_file(const Folder *folder, FileKind kind, uint32_t generation,
                        const char *suffix, FolderPath path) {
    snprintf(path, sizeof(FolderPath), "%s/%s%08u%s", folder->path, stem_of(kind), generation,
             suffix);
    return path;
}

int folder_list(const Folder *folder, FileKind kind, IndexList *generations) {
    Buffer names = {0};
    int errnum = folder->disk->list(folder->disk, folder->path, &names);
    size_t stem = strlen(stem_of(kind));
    for (size_t at = 0; at < names.count; at += strlen(names.items + at) + 1) {
        const char *name = names.items + at;
        size_t digits =
            strncmp(name, stem_of(kind), stem) == 0 ? strspn(name + stem, "0123456789") : 0;
        if (digits >= 8 && digits <= 9 && !name[stem + digits])
            list_push(generations, (uint32_t)strtoul(name + stem, NULL, 10));
    }
    list_sort(generations, compare_indices);
    list_free(&names);
    return errnum;
}

void folder_close(Folder *folder) {
    if (folder->journal >= 0)
        folder->disk->close(folder->disk, folder->journal);
    folder->journal = -1;
}

static int write_record(Disk *disk, int file, const Buffer *record) {
    Buffer framed = {0};
    record_write(record->items, record->count, &framed);
    int errnum = disk->write(disk, file, framed.items, framed.count);
    list_free(&framed);
    return errnum;
}

int folder_append(Folder *folder, const Buffer *record, bool sync) {
    Disk *disk = folder->disk;
    int errnum = folder->journal < 0 ? -EBADF
                 : record->count     ? write_record(disk, folder->journal, record)
                                     : 0;
    folder->journal_bytes += record->count ? RECORD_HEADER_BYTES + record->count : 0;
    // After a failed sync the kernel may have dropped the data, so it is never tried again.
    if (errnum || (sync && (errnum = disk->sync(disk, folder->journal)))) {
        folder_close(folder);
        folder->journal_bytes = 0;
    }
    return errnum;
}

// A file gets its name only once it is whole. Returns its handle.
static int publish(Folder *folder, FileKind kind, uint32_t generation, RecordMaker *make,
                   void *context, uint64_t *bytes) {
    Disk *disk = folder->disk;
    FolderPath draft, path;
    int file =
        disk->create(disk, folder_file(folder, kind, generation, ".new", draft), CREATE_OVER);
    if (file < 0)
        return file;
    Buffer record = {0};
    file_header_write(kind, &record);
    int errnum = disk->write(disk, file, record.items, record.count);
    *bytes = record.count;
    for (uint32_t index = 0; !errnum && (record.count = 0, make(context, index, &record));
         index++) {
        errnum = write_record(disk, file, &record);
        *bytes += RECORD_HEADER_BYTES + record.count;
    }
    list_free(&record);
    errnum = errnum ? errnum : disk->sync(disk, file);
    errnum = errnum ? errnum
                    : disk->rename(disk, draft, folder_file(folder, kind, generation, "", path));
    errnum = errnum ? errnum : disk->sync_folder(disk, folder->path);
    if (!errnum)
        return file;
    disk->close(disk, file);
    disk->remove(disk, draft);
    return errnum;
}

// A journal starts with the length of the one before it, if the two can do without the checkpoint
// between them, or else with 0.
static bool make_preface(void *context, uint32_t index, Buffer *out) {
    buffer_add_varint(out, ((const Folder *)context)->journal_bytes);
    return index == 0;
}

static void prune(Folder *folder, FileKind kind) {
    IndexList generations = {0};
    FolderPath path;
    folder_list(folder, kind, &generations);
    list_each (generation, &generations)
        if (*generation < folder->fallback)
            folder->disk->remove(folder->disk, folder_file(folder, kind, *generation, "", path));
    list_free(&generations);
}

int folder_checkpoint(Folder *folder, RecordMaker *make, void *context) {
    uint32_t next = folder->generation + 1;
    uint64_t journal_bytes = 0, checkpoint_bytes = 0;
    folder_close(folder);
    int journal = publish(folder, FILE_JOURNAL, next, make_preface, folder, &journal_bytes),
        checkpoint = journal < 0
                         ? journal
                         : publish(folder, FILE_CHECKPOINT, next, make, context, &checkpoint_bytes);
    folder->journal = journal;
    folder->journal_bytes = checkpoint < 0 ? 0 : journal_bytes;
    if (checkpoint < 0) {
        folder_close(folder);
        return checkpoint;
    }
    folder->disk->close(folder->disk, checkpoint);
    prune(folder, FILE_CHECKPOINT);
    prune(folder, FILE_JOURNAL);
    folder->generation = folder->fallback = next;
    return 0;
}
