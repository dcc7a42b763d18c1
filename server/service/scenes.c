// The scenes that the daemon was started with: adding them, checking them, and putting a saved one
// into the rooms that run it.
#include "server/room/output.h"
#include "server/rules/rules.h"
#include "server/scene/scene_lint.h"
#include "server/service/room_output.h"
#include "server/service/rooms.h"

static void log_warning(void *logger, const char *text) {
    log_line(logger, LOG_WARNING, "%s", text);
}

static void lint(Service *service, const Scene *scene) {
    scene_lint(scene, log_warning, &service->log);
}

bool service_add_scene(Service *service, Scene *scene, Error *error) {
    HostedRoom *hosted = rooms_open(service, scene->name, scene, error);
    if (!hosted)
        return false;
    lint(service, scene);
    if (!service->restores)
        hosted_room_flush(service, hosted);
    list_push(&service->scenes, scene_retain(scene));
    return true;
}

const Scene *service_scene(const Service *service, uint32_t index) {
    return index < service->scenes.count ? service->scenes.items[index] : NULL;
}

// A room that only shows whether a scene works.
static Room *create_trial(const Service *service, Scene *scene, Error *error) {
    return room_create(scene->name, scene, (RoomOptions){.clock = service->room_options.clock},
                       error);
}

bool service_check_scene(Service *service, Scene *scene, Error *error) {
    Room *room = create_trial(service, scene, error);
    if (!room)
        return false;
    lint(service, scene);
    bool is_sound = rules_start(room, "open", error);
    RoomOutput output = room_take_output(room);
    list_each (line, &output.log)
        log_line(&service->log, line->level, "%s", line->text);
    room_output_free(&output);
    room_run_rules(room, service_now(service));
    if (is_sound && room_last_error(room)) {
        is_sound = fail(error, ERROR_BAD_REQUEST, "%s", room_last_error(room));
        error->is_placed = true;
    }
    room_destroy(room);
    return is_sound;
}

// NULL unless the scene builds and its rules load.
static Scene *load_sound_scene(const Service *service, const char *path, Error *error) {
    Scene *scene = scene_load(path, error);
    Room *trial = scene ? create_trial(service, scene, error) : NULL;
    bool is_sound = trial && rules_start(trial, "open", error);
    if (trial)
        room_destroy(trial);
    if (is_sound)
        return scene;
    scene_release(scene);
    return NULL;
}

static void reload_room(Service *service, Room *room, Scene *scene) {
    const Scene *running = room_instance(room)->scene;
    // After an error the rules start again even if they are the same, so that it would show again.
    bool had_error = room_clear_error(room);
    if (had_error)
        log_line(&service->log, LOG_INFO, "%s: its scene and rules load without an error",
                 room_name(room));
    bool is_rules_alone = buffers_equal(&running->text, &scene->text);
    if (!had_error && is_rules_alone && buffers_equal(&running->rules, &scene->rules))
        return;
    Error error;
    if (room_take_scene(room, scene, &error) &&
        rules_start(room, is_rules_alone ? "reload" : "reset", &error))
        log_line(&service->log, LOG_INFO, "%s: reloaded its %s", room_name(room),
                 is_rules_alone ? "rules" : "scene");
    else
        room_report_error(room, error.message);
}

// A room from a data folder may run an older text of the scene. It keeps that, with the saved
// rules.
static void reload_rules(Service *service, Room *room, const Scene *saved) {
    const Buffer *text = &room_instance(room)->scene->text;
    Scene *scene = scene_restore(saved->path, text->count ? text->items : "", text->count,
                                 reader_of(saved->rules.items, saved->rules.count), &(Error){0});
    if (scene)
        reload_room(service, room, scene);
    scene_release(scene);
}

// `saved` is NULL if the save did not load, and then `error` says why.
static void reload_rooms(Service *service, const Scene *offered, Scene *saved, const Error *error) {
    list_each (hosted, &service->rooms) {
        Room *room = (*hosted)->room;
        if (strcmp(room_instance(room)->scene->name, offered->name) != 0)
            continue;
        if (!saved)
            room_announce_error(room, error->message);
        else if (buffers_equal(&offered->text, &saved->text))
            reload_rules(service, room, saved);
        else
            reload_room(service, room, saved);
        hosted_room_flush(service, *hosted);
    }
}

void service_reload(Service *service, const char *path) {
    Error error;
    Scene *saved = load_sound_scene(service, path, &error);
    if (saved) {
        lint(service, saved);
    } else {
        char text[ERROR_MESSAGE_BYTES];
        error_set(&error, error.code, "%s; the old version stays",
                  scene_explain(path, &error, text));
        log_line(&service->log, LOG_WARNING, "%s", error.message);
    }
    list_each (offered, &service->scenes) {
        if (strcmp((*offered)->path, path) != 0)
            continue;
        reload_rooms(service, *offered, saved, &error);
        if (saved) {
            scene_release(*offered);
            *offered = scene_retain(saved);
        }
    }
    scene_release(saved);
}
