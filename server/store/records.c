#include "server/store/records.h"

#include <xxhash.h>

#define MAGIC "\x89JOSTLE"

enum { MAGIC_BYTES = 7, KIND_AT = 7, VERSION_AT = 8, HEADER_SUM_AT = 12 };

// A file system may grow a file, and lose power before it has filled it.
enum { ZEROS_OF_A_LOST_WRITE = 16 };

static void add_word(Buffer *out, uint32_t word) {
    for (int i = 0; i < 4; i++)
        buffer_add_byte(out, (uint8_t)(word >> 8 * i));
}

static uint32_t word_at(const char *bytes) {
    uint32_t word = 0;
    for (int i = 0; i < 4; i++)
        word |= (uint32_t)(uint8_t)bytes[i] << 8 * i;
    return word;
}

static uint32_t checksum(const void *bytes, size_t length) {
    return (uint32_t)XXH3_64bits(bytes, length);
}

void file_header_write(FileKind kind, Buffer *out) {
    buffer_add_text(out, MAGIC);
    buffer_add_byte(out, (uint8_t)kind);
    add_word(out, FORMAT_VERSION);
    add_word(out, checksum(out->items + out->count - HEADER_SUM_AT, HEADER_SUM_AT));
}

void record_write(const void *bytes, size_t length, Buffer *out) {
    add_word(out, (uint32_t)length);
    add_word(out, checksum(bytes, length));
    add_word(out, checksum(out->items + out->count - 8, 8));
    buffer_add(out, bytes, length);
}

static bool header_holds(const char *at) {
    return word_at(at + 8) == checksum(at, 8);
}

static bool is_record(const char *at, size_t left) {
    return left >= RECORD_HEADER_BYTES && word_at(at) <= left - RECORD_HEADER_BYTES &&
           header_holds(at) && word_at(at + 4) == checksum(at + RECORD_HEADER_BYTES, word_at(at));
}

static bool ends_in_zeros(const char *at, size_t left) {
    size_t zeros = 0;
    while (zeros < left && zeros < ZEROS_OF_A_LOST_WRITE && !at[left - 1 - zeros])
        zeros++;
    return zeros == ZEROS_OF_A_LOST_WRITE;
}

// Whether what is left of a file is a write that never finished, rather than one that was harmed.
static bool is_torn(const char *at, size_t left) {
    if (left < RECORD_HEADER_BYTES)
        return true;
    size_t body = left - RECORD_HEADER_BYTES;
    if (header_holds(at) && word_at(at) > body)
        return true;
    // Any later record shows that this one was once whole.
    for (size_t i = 1; i <= body; i++)
        if (header_holds(at + i))
            return false;
    if (header_holds(at))
        return ends_in_zeros(at, left);
    return ends_in_zeros(at, left) ||
           (word_at(at) != body && word_at(at + 4) != checksum(at + RECORD_HEADER_BYTES, body));
}

static bool check_header(RecordFile *file, const char *path, FileKind kind, Error *error) {
    const char *bytes = file->blob.bytes, *noun = kind == FILE_CHECKPOINT ? "checkpoint"
                                                  : kind == FILE_JOURNAL  ? "journal"
                                                                          : "recording";
    if (file->blob.length < FILE_HEADER_BYTES || memcmp(bytes, MAGIC, MAGIC_BYTES) != 0 ||
        bytes[KIND_AT] != (char)kind)
        return fail(error, ERROR_BAD_REQUEST, "%.250s: at offset 0: it is not a Jostle %s", path,
                    noun);
    if (word_at(bytes + HEADER_SUM_AT) != checksum(bytes, HEADER_SUM_AT))
        return fail(error, ERROR_BAD_REQUEST, "%.250s: at offset 0: its header is damaged", path);
    file->format = word_at(bytes + VERSION_AT);
    file->is_newer = file->format > FORMAT_VERSION;
    if (!file->is_newer)
        return true;
    return fail(error, ERROR_BAD_REQUEST,
                "%.200s: it is a %s of format version %u, and this release "
                "reads up to version %d; use a newer jostled",
                path, noun, file->format, FORMAT_VERSION);
}

bool record_file_read(RecordFile *file, Disk *disk, const char *path, FileKind kind, Error *error) {
    *file = (RecordFile){0};
    int errnum = disk->read(disk, path, &file->blob);
    if (errnum)
        return fail(error, ERROR_NOT_FOUND, "cannot read %.250s: %s", path, strerror(-errnum));
    if (!check_header(file, path, kind, error))
        return false;
    size_t at = FILE_HEADER_BYTES, length = file->blob.length;
    const char *bytes = file->blob.bytes;
    for (; is_record(bytes + at, length - at); at += RECORD_HEADER_BYTES + word_at(bytes + at))
        list_push(&file->records, reader_of(bytes + at + RECORD_HEADER_BYTES, word_at(bytes + at)));
    file->whole_bytes = at;
    if (is_torn(bytes + at, length - at))
        return true;
    return fail(error, ERROR_BAD_REQUEST, "%.250s: at offset %zu: a record is damaged", path, at);
}

void record_file_free(RecordFile *file) {
    free(file->blob.bytes);
    list_free(&file->records);
    *file = (RecordFile){0};
}
