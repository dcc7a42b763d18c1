// The scenes that the daemon was started with: adding them, checking them, and putting a saved one
// into the rooms that run it.
#include "server/room/output.h"
#include "server/rules/rules.h"
#include "server/scene/scene_lint.h"
#include "server/service/mailbox.h"
#include "server/service/rooms.h"
#include "server/service/scheduler.h"

static void log_warning(void *logger, const char *text) {
    log_line(logger, LOG_WARNING, "%s", text);
}

static void lint(Service *service, const Scene *scene) {
    scene_lint(scene, log_warning, &service->log);
    list_each (level, &scene->levels)
        scene_lint(*level, log_warning, &service->log);
}

// A room that only shows whether a scene works.
static Room *create_trial(const Service *service, Scene *scene, Error *error) {
    return room_create(scene->name, scene, &(RoomSetup){0},
                       (RoomOptions){.clock = service->options.room.clock}, error);
}

// Whether it builds, and its rules load.
static bool is_sound(const Service *service, Scene *scene, Error *error) {
    Room *trial = create_trial(service, scene, error);
    if (!trial)
        return false;
    bool loads = rules_start(trial, "open", error);
    room_destroy(trial);
    return loads;
}

// A mistake in a level shows now, and not when a match first comes to it.
static bool has_sound_levels(const Service *service, const Scene *scene, Error *error) {
    list_each (level, &scene->levels) {
        if (!is_sound(service, *level, error)) {
            scene_place_error((*level)->path, error);
            return false;
        }
    }
    return true;
}

bool service_add_scene(Service *service, Scene *scene, Error *error) {
    HostedRoom *hosted = has_sound_levels(service, scene, error)
                             ? rooms_open(service, scene->name, scene, error)
                             : NULL;
    if (!hosted)
        return false;
    lint(service, scene);
    if (!service->restores)
        scheduler_run_here(service, hosted, TURN_SETTLE);
    list_push(&service->scenes, scene_retain(scene));
    return true;
}

const Scene *service_scene(const Service *service, uint32_t index) {
    return index < service->scenes.count ? service->scenes.items[index] : NULL;
}

bool service_check_scene(Service *service, Scene *scene, Error *error) {
    Room *room =
        has_sound_levels(service, scene, error) ? create_trial(service, scene, error) : NULL;
    if (!room)
        return false;
    lint(service, scene);
    bool starts = rules_start(room, "open", error);
    RoomOutput output = room_take_output(room);
    list_each (line, &output.log)
        log_line(&service->log, line->level, "%s", line->text);
    room_output_free(&output);
    room_run_rules(room, service_now(service));
    if (starts && room_last_error(room)) {
        starts = fail(error, ERROR_BAD_REQUEST, "%s", room_last_error(room));
        error->is_placed = true;
    }
    room_destroy(room);
    return starts;
}

// NULL unless the scene builds and its rules load.
static Scene *load_sound_scene(const Service *service, const char *path, Error *error) {
    Scene *scene = scene_load(path, error);
    if (scene && is_sound(service, scene, error) && has_sound_levels(service, scene, error))
        return scene;
    scene_release(scene);
    return NULL;
}

// `saved` is NULL if the save did not load, and then `error` says why.
static void reload_rooms(Service *service, const Scene *offered, Scene *saved, const Error *error) {
    list_each (hosted, &service->rooms) {
        if (strcmp((*hosted)->summary.scene, offered->name) != 0)
            continue;
        Reload reload = {.error = *error};
        if (saved)
            reload = (Reload){scene_retain(saved),
                              .is_rules_alone = buffers_equal(&offered->text, &saved->text)};
        mailbox_post(service, *hosted, NULL,
                     (Letter){LETTER_RELOAD, .reload = memory_copy(&reload, sizeof reload)});
    }
}

void service_reload(Service *service, const char *path) {
    Error error = {0};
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
