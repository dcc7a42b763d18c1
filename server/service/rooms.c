#include "server/service/rooms.h"

#include "server/rules/rules.h"
#include "server/service/members.h"
#include "server/service/scheduler.h"

HostedRoom *rooms_find(const Service *service, const char *name) {
    list_each (hosted, &service->rooms)
        if (strcmp(room_name((*hosted)->room), name) == 0)
            return *hosted;
    return NULL;
}

static bool may_open(const Service *service, const char *name, Error *error) {
    if (rooms_find(service, name))
        return fail(error, ERROR_BAD_REQUEST, "a room named \"%s\" is open already", name);
    if (service->rooms.count == MAX_ROOMS)
        return fail(error, ERROR_FULL, "the daemon is at its limit of %d rooms", MAX_ROOMS);
    return true;
}

HostedRoom *rooms_open(Service *service, const char *name, Scene *scene, Error *error) {
    if (!may_open(service, name, error))
        return NULL;
    Room *room = room_create(name, scene, service->room_options, error);
    if (!room)
        return NULL;
    if (!rules_start(room, "open", error)) {
        room_destroy(room);
        return NULL;
    }
    return rooms_adopt(service, room);
}

HostedRoom *rooms_adopt(Service *service, Room *room) {
    if (service->persistence)
        persistence_add_room(service->persistence, room, true);
    HostedRoom *hosted = memory_zeroed(1, sizeof *hosted);
    hosted->room = room;
    hosted->broadcast = broadcast_create(room, &service->streams);
    list_push(&service->rooms, hosted);
    return hosted;
}

void rooms_close(Service *service, HostedRoom *hosted) {
    scheduler_cancel_steps(service, hosted, "closed");
    members_dismiss_all(service, hosted);
    list_remove_value(&service->rooms, hosted);
    if (service->persistence)
        persistence_close_room(service->persistence, hosted->room);
    if (service->recording)
        recording_writer_release_room(service->recording, hosted->room);
    broadcast_destroy(hosted->broadcast);
    room_destroy(hosted->room);
    list_free(&hosted->guests);
    list_free(&hosted->steps);
    free(hosted);
}

static json_t *describe(const Room *room) {
    RoomStatus status = room_status(room);
    const SceneInstance *instance = room_instance(room);
    return json_pack("{ss ss sI si sb si si si}", "name", status.name, "scene",
                     instance->scene->name, "tick", (json_int_t)status.tick, "rate", status.rate,
                     "paused", status.paused, "movers", world_mover_count(instance->world),
                     "players", status.seated, "max_players", instance->scene->def.max_players);
}

bool request_rooms(Request *request) {
    json_t *list = json_array();
    list_each (hosted, &request->service->rooms)
        json_array_append_new(list, describe((*hosted)->room));
    json_object_set_new(request->results, "rooms", list);
    return true;
}

// Returns a reference. A scene that the daemon was started with wins over a built-in one.
static Scene *find_scene(const Service *service, const char *name, Error *error) {
    list_each (offered, &service->scenes)
        if (strcmp((*offered)->name, name) == 0)
            return scene_retain(*offered);
    return scene_load_built_in(name, error);
}

bool request_open(Request *request) {
    Service *service = request->service;
    const Command *command = request->command;
    const char *name = *command->scene ? command->scene : command->room;
    if (!*command->room)
        return fail(request->error, ERROR_BAD_REQUEST, "room: it cannot be empty");
    Scene *scene = find_scene(service, name, request->error);
    request->hosted = scene ? rooms_open(service, command->room, scene, request->error) : NULL;
    scene_release(scene);
    if (request->hosted)
        log_line(&service->log, LOG_INFO, "%s: opened from the scene %s", command->room, name);
    return request->hosted;
}

bool request_close(Request *request) {
    if (!*request->command->room)
        return fail(request->error, ERROR_BAD_REQUEST, "room: it cannot be empty");
    RoomStatus status = room_status(request->hosted->room);
    log_line(&request->service->log, LOG_INFO, "%s: closed", status.name);
    json_set_whole(request->results, "tick", status.tick);
    rooms_close(request->service, request->hosted);
    request->hosted = NULL;
    return true;
}
