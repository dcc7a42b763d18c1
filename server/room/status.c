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
        .locked = room->locked,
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

const char *room_name(const Room *room) {
    return room->name;
}

Scene *room_scene(const Room *room) {
    return room->scene;
}

const RoomSetup *room_setup(const Room *room) {
    return &room->setup;
}

uint32_t room_seed(const Room *room) {
    return room->setup.has_seed ? room->setup.seed : room->instance->scene->def.seed;
}

const SceneInstance *room_instance(const Room *room) {
    return room->instance;
}

json_t *room_state(const Room *room) {
    return room->state;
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
