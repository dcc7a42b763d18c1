// Whether a recording's commands lead to the hashes that it holds.
#include "server/room/checkpoint.h"
#include "server/room/journal.h"
#include "server/room/replay.h"

bool recording_refuse(const RecordFile *file, const char *path, const Reader *in, Error *error) {
    return fail(error, ERROR_BAD_REQUEST,
                "%.250s: at offset %zu: the recording is malformed, or ends before it begins", path,
                in->at ? (size_t)((const char *)in->at - file->blob.bytes) : file->whole_bytes);
}

static bool holds(Room *room, Reader entry) {
    if (read_byte(&entry) != ENTRY_HASH)
        return true;
    Reader body = read_sized(&entry);
    return read_word64(&body) == room_hash(room);
}

bool recording_verify(const RecordFile *file, const char *path, Clock clock, Verdict *verdict,
                      Error *error) {
    *verdict = (Verdict){0};
    Reader in = file->records.count ? file->records.items[0] : (Reader){0};
    Room *room = room_read(&in, file->format, clock, &verdict->engine);
    if (!room)
        return recording_refuse(file, path, &in, error);
    verdict->first_tick = room->tick;
    for (uint32_t i = 1; i < file->records.count && !in.failed && !verdict->differs; i++) {
        for (in = file->records.items[i]; reader_left(&in) && !in.failed && !verdict->differs;) {
            verdict->differs = !holds(room, in);
            journal_apply(room, &in, file->format, 0);
        }
    }
    verdict->tick = room->tick;
    room_destroy(room);
    return !in.failed || recording_refuse(file, path, &in, error);
}
