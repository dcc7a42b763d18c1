#include "server/room/memory.h"

size_t room_memory(const Room *room) {
    return sizeof *room + instance_memory(room->instance) + room->events.bytes +
           room->history.sightings * sizeof(Sighting) + list_bytes(&room->deferred) +
           list_bytes(&room->holds) + list_bytes(&room->timers) +
           (size_t)room->players.count * BYTES_A_PLAYER +
           (room->rules ? room->rules->memory(room->rules) : 0);
}

void room_allow_growth(Room *room, size_t bytes) {
    room->memory_left = bytes;
}

size_t room_growth_left(const Room *room) {
    return room->memory_left;
}

bool memory_admit(Room *room, size_t bytes, Error *error) {
    if (bytes <= room->memory_left) {
        room->memory_left -= bytes;
        return true;
    }
    room->output.bounds[BOUND_MEMORY]++;
    return fail(error, ERROR_FULL, "the daemon has no more memory for this room; see --memory");
}
