#include "server/service/arriving_room.h"

#include "server/room/checkpoint.h"
#include "server/store/records.h"

static bool is_own_mark(const ArrivingRoom *arrival, Reader mark) {
    char own[16];
    size_t length = (size_t)snprintf(own, sizeof own, "%u", arrival->node);
    return reader_left(&mark) == length && memcmp(mark.at, own, length) == 0;
}

// Each daemon that has fetched the room may have begun an epoch, or gone on with the one that was
// handed over.
static bool read_entries(ArrivingRoom *arrival, Reader in, Reader *handoff, uint32_t *fetches) {
    while (reader_left(&in)) {
        StoredKind kind = read_byte(&in);
        Reader body = read_sized(&in);
        if (in.failed)
            return false;
        if (kind == STORED_HANDOFF) {
            *handoff = body;
            arrival->is_handed_over = true;
        } else if (kind == STORED_REPLIES) {
            arrival->replies = body;
        } else if (kind == STORED_FETCH) {
            ++*fetches;
            arrival->is_handed_over &= is_own_mark(arrival, body);
        } else if (stored_room_apply(&arrival->recovery, &arrival->room, arrival->name, kind,
                                     &body)) {
            arrival->is_handed_over = false;
        } else {
            return false;
        }
    }
    return arrival->room;
}

void arriving_room_decode(Job *job) {
    ArrivingRoom *arrival = (ArrivingRoom *)job;
    Reader in = reader_of(arrival->bytes.items, arrival->bytes.count), handoff = {0};
    uint32_t fetches = 0, format = arrival->recovery.format = read_varint32(&in);
    if (format < FIRST_CLUSTER_FORMAT || format > FORMAT_VERSION ||
        !read_entries(arrival, in, &handoff, &fetches)) {
        if (arrival->room)
            room_destroy(arrival->room);
        arrival->room = NULL;
        return;
    }
    Micros now = clock_read(arrival->recovery.options.clock);
    if (arrival->is_handed_over) {
        room_finish_recovery(arrival->room, 0, now);
        arrival->is_handed_over = room_handoff_read(arrival->room, &handoff);
    }
    if (!arrival->is_handed_over)
        room_finish_recovery(arrival->room, fetches, now);
}
