// Reading a room.
#include "server/room/state.h"
#include "server/scene/world_hash.h"

RoomStatus room_status(const Room *room) {
    return (RoomStatus){
        .name = room->name,
        .tick = room->tick,
        .rate = room_rate(room),
        .epoch = room->epoch,
        .speed = room->speed,
        .paused = room->paused,
        .seated = room->seated,
        .members = room->players.count,
        .last_player = room->last_player,
        .last_event = room->events.last,
        .movers_version = room->movers_version,
        .geometry_version = room_geometry_version(room),
        .state_version = room->state_version,
        .roster_version = room->roster_version,
    };
}

bool room_is_paused(const Room *room) {
    return room->paused;
}

uint64_t room_last_event(const Room *room) {
    return room->events.last;
}

const char *room_name(const Room *room) {
    return room->name;
}

const SceneInstance *room_instance(const Room *room) {
    return room->instance;
}

json_t *room_state(const Room *room) {
    return room->state;
}

const Buffer *room_state_text(const Room *room) {
    return &room->state_text;
}

uint64_t room_hash(Room *room) {
    if (room->hashed_version != room->movers_version)
        room->hash = world_hash(room->instance->world);
    room->hashed_version = room->movers_version;
    return room->hash;
}

bool room_geometry_changes(const Room *room, uint32_t since, IndexList *ids) {
    uint32_t now = room_geometry_version(room), versions = now - since;
    return versions <= now - room->first_geometry &&
           world_geometry_changes(room->instance->world, versions, ids);
}
