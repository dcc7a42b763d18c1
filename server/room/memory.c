#include "server/room/memory.h"

static size_t memory_of_secrets(const Room *room) {
    size_t bytes = json_memory(room->private_state) + 2 * list_bytes(&room->grid.movers) +
                   list_bytes(&room->grid.starts);
    for (uint32_t i = 0; room->has_own_events && i < room->players.count; i++) {
        const Player *player = &room->players.items[i];
        bytes += list_bytes(&player->contacts) +
                 (player->events ? sizeof(Events) + player->events->bytes : 0);
    }
    return bytes;
}

// What rules and admins have given it to keep.
static size_t memory_of_values(const Room *room) {
    size_t bytes = json_memory(room->state);
    list_each (save, &room->saves)
        bytes += save->memory;
    list_each (timer, &room->timers)
        bytes += timer->memory;
    list_each (player, &room->players)
        bytes += json_memory(player->profile);
    return bytes;
}

size_t room_memory(const Room *room) {
    return sizeof *room + memory_of_secrets(room) + memory_of_values(room) +
           list_bytes(&room->touching) + instance_memory(room->instance) + room->events.bytes +
           room->history.sightings * sizeof(Sighting) + list_bytes(&room->deferred) +
           list_bytes(&room->holds) + list_bytes(&room->timers) +
           (size_t)room->players.count * BYTES_A_PLAYER +
           (room->rules ? room->rules->memory(room->rules) : 0);
}

void room_set_grant(Room *room, MemoryGrant *grant) {
    room->grant = grant;
}

bool memory_admit(Room *room, size_t bytes, Error *error) {
    if (!room->grant || grant_take(room->grant, bytes))
        return true;
    room->output.bounds[BOUND_MEMORY]++;
    return fail(error, ERROR_FULL, "the daemon has no more memory for this room; see --memory");
}
