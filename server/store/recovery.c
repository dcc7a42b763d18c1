// Finding the latest whole state in a data folder.
#include <errno.h>

#include "base/text.h"
#include "server/store/folder.h"

// A checkpoint's first record is the number of those that follow.
static bool read_checkpoint(const Folder *folder, uint32_t generation, Contents *contents,
                            Error *error) {
    RecordFile *file = &contents->checkpoint;
    FolderPath path;
    if (!record_file_read(file, folder->disk,
                          folder_file(folder, FILE_CHECKPOINT, generation, "", path),
                          FILE_CHECKPOINT, error))
        return false;
    Reader first = file->records.count ? file->records.items[0] : (Reader){0};
    if (file->whole_bytes == file->blob.length && read_varint(&first) + 1 == file->records.count)
        return contents->decode(contents->context, file, path, error);
    return fail(error, ERROR_BAD_REQUEST, "%.250s: at offset %zu: it is cut short", path,
                file->whole_bytes);
}

static bool follows_on(const RecordFile *journal, const RecordFile *before) {
    Reader preface = journal->records.items[0];
    return read_varint(&preface) == before->whole_bytes;
}

// From the checkpoint `first`, through those that were damaged, up to `last`. `damage` is what was
// wrong with them.
static bool read_journals(Folder *folder, uint32_t first, uint32_t newest_checkpoint, uint32_t last,
                          const Error *damage, Contents *contents, Error *error) {
    FolderPath path;
    for (uint32_t generation = first; generation <= last; generation++) {
        list_push(&contents->journals, (RecordFile){0});
        RecordFile *journal = &contents->journals.items[contents->journals.count - 1];
        if (!record_file_read(journal, folder->disk,
                              folder_file(folder, FILE_JOURNAL, generation, "", path), FILE_JOURNAL,
                              error))
            return false;
        // A crash before its checkpoint was written leaves a journal with nothing in it.
        if (generation > newest_checkpoint && journal->records.count <= 1) {
            record_file_free(journal);
            contents->journals.count--;
            return true;
        }
        folder->generation = generation;
        if (generation == first || (journal->records.count && follows_on(journal, journal - 1)))
            continue;
        if (generation > newest_checkpoint)
            return fail(error, ERROR_NOT_FOUND, "%.250s: its checkpoint is missing", path);
        return fail(error, ERROR_BAD_REQUEST,
                    "%.300s, and the older files lack part of what it held", damage->message);
    }
    return true;
}

static void note(Contents *contents, const char *path, const char *what) {
    buffer_printf(&contents->notes, "%s: %s\n", path, what);
}

static void trim_torn_tail(Folder *folder, Contents *contents) {
    const RecordFile *journal = &contents->journals.items[contents->journals.count - 1];
    FolderPath path;
    folder->journal_bytes = journal->whole_bytes;
    if (journal->whole_bytes == journal->blob.length)
        return;
    folder->disk->truncate(folder->disk,
                           folder_file(folder, FILE_JOURNAL, folder->generation, "", path),
                           journal->whole_bytes);
    buffer_printf(&contents->notes, "%s: trimmed a torn tail of %zu bytes at offset %zu\n", path,
                  journal->blob.length - journal->whole_bytes, journal->whole_bytes);
}

static void set_aside(const Folder *folder, uint32_t generation, Contents *contents) {
    FolderPath from, to;
    if (folder->disk->rename(folder->disk,
                             folder_file(folder, FILE_CHECKPOINT, generation, "", from),
                             folder_file(folder, FILE_CHECKPOINT, generation, ".damaged", to)) == 0)
        note(contents, to, "the damaged checkpoint is kept here");
}

static bool read_latest(Folder *folder, const IndexList *checkpoints, uint32_t last_journal,
                        Contents *contents, Error *error) {
    uint32_t position = checkpoints->count - 1, newest = checkpoints->items[position];
    Error damage = {0};
    while (!read_checkpoint(folder, checkpoints->items[position], contents, error)) {
        damage = *damage.message ? damage : *error;
        if (contents->checkpoint.is_newer || position-- == 0) {
            *error = contents->checkpoint.is_newer ? *error : damage;
            return false;
        }
        record_file_free(&contents->checkpoint);
    }
    folder->fallback = checkpoints->items[position];
    if (!read_journals(folder, folder->fallback, newest,
                       last_journal > newest ? last_journal : newest, &damage, contents, error))
        return false;
    if (*damage.message)
        note(contents, damage.message, "the older checkpoint and the journal make up for it");
    while (++position < checkpoints->count)
        set_aside(folder, checkpoints->items[position], contents);
    trim_torn_tail(folder, contents);
    return true;
}

static bool is_unused(const Folder *folder, const IndexList *journals, Error *error) {
    if (!journals->count)
        return true;
    uint32_t last = journals->items[journals->count - 1];
    FolderPath path;
    RecordFile file;
    bool is_read =
        record_file_read(&file, folder->disk, folder_file(folder, FILE_JOURNAL, last, "", path),
                         FILE_JOURNAL, error);
    bool is_empty = last == 1 && file.records.count <= 1;
    record_file_free(&file);
    if (is_read && !is_empty)
        return fail(error, ERROR_NOT_FOUND, "%.250s: its checkpoint is missing", path);
    return is_read;
}

bool folder_open(Folder *folder, Disk *disk, const char *path, Contents *contents, Error *error) {
    *folder = (Folder){.disk = disk, .journal = -1};
    text_copy(folder->path, sizeof folder->path, path);
    IndexList checkpoints = {0}, journals = {0};
    int errnum = strlen(path) < sizeof folder->path ? disk->claim(disk, path) : -ENAMETOOLONG;
    errnum = errnum ? errnum : folder_list(folder, FILE_CHECKPOINT, &checkpoints);
    errnum = errnum ? errnum : folder_list(folder, FILE_JOURNAL, &journals);
    if (errnum)
        error_set(error, ERROR_BUSY, "cannot use the data folder %.250s: %s", path,
                  errnum == -EWOULDBLOCK ? "another jostled has it locked" : strerror(-errnum));
    bool opened =
        !errnum &&
        (checkpoints.count
             ? read_latest(folder, &checkpoints,
                           journals.count ? journals.items[journals.count - 1] : 0, contents, error)
             : is_unused(folder, &journals, error));
    list_free(&checkpoints);
    list_free(&journals);
    return opened;
}

void contents_free(Contents *contents) {
    record_file_free(&contents->checkpoint);
    list_each (journal, &contents->journals)
        record_file_free(journal);
    list_free(&contents->journals);
    list_free(&contents->notes);
}
