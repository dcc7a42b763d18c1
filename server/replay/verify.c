#include "server/replay/verify.h"

#include "server/replay/recording_reader.h"
#include "server/room/checkpoint.h"
#include "server/room/journal.h"
#include "server/scene/world_hash.h"

static bool hash_matches(Room *room, Reader entry, uint32_t format) {
    if (read_byte(&entry) != ENTRY_HASH)
        return true;
    Reader body = read_sized(&entry);
    return read_word64(&body) ==
           (format >= 3 ? room_hash(room) : world_hash_by_id(room_instance(room)->world));
}

bool recording_verify(const RecordFile *file, const char *path, Clock clock, Verdict *verdict,
                      Error *error) {
    *verdict = (Verdict){0};
    Reader in = file->records.count ? file->records.items[0] : (Reader){0};
    Room *room = room_read(&in, file->format, (RoomOptions){.clock = clock}, &verdict->engine);
    if (!room)
        return recording_refuse(file, path, &in, error);
    verdict->first_tick = room_status(room).tick;
    for (uint32_t i = 1; i < file->records.count && !in.failed && !verdict->differs; i++) {
        for (in = file->records.items[i]; reader_left(&in) && !in.failed && !verdict->differs;) {
            verdict->differs = !hash_matches(room, in, file->format);
            room_apply_entry(room, &in, file->format, 0);
        }
    }
    verdict->tick = room_status(room).tick;
    room_destroy(room);
    if (in.failed)
        return recording_refuse(file, path, &in, error);
    return true;
}
