#include "server/service/scenes.h"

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
    list_each (level, &scene->levels) {
        scene_lint(*level, log_warning, &service->log);
        scene_lint_level(scene, *level, log_warning, &service->log);
    }
}

// A room that only shows whether a scene works.
static Room *create_trial(const Service *service, Scene *scene, Error *error) {
    return room_create(scene->name, scene, &(RoomSetup){0},
                       (RoomOptions){.clock = service->options.room.clock}, error);
}

static bool is_sound(const Service *service, Scene *scene, Error *error) {
    return rules_check_scene(scene, &(RoomSetup){0}, service->options.room.clock, error);
}

// A mistake in a level shows now, and not when a match first comes to it.
static bool has_sound_levels(const Service *service, const Scene *scene, Error *error) {
    return rules_check_levels(scene, &(RoomSetup){0}, service->options.room.clock, error);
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

// Passes on the warnings among a trial's output, but for `except`, which may be NULL.
static void pass_on_warnings(Service *service, Room *trial, const char *prefix,
                             const char *except) {
    RoomOutput output = room_take_output(trial);
    list_each (line, &output.log)
        if (line->level == LOG_WARNING && !(except && strcmp(line->text, except) == 0))
            log_line(&service->log, LOG_WARNING, "%s%s", prefix, line->text);
    room_output_free(&output);
}

// Whether it builds, and its rules load and answer their start.
static bool starts_well(Service *service, Scene *scene, Error *error) {
    Room *room = create_trial(service, scene, error);
    if (!room)
        return false;
    bool starts = rules_start(room, "open", error);
    RoomOutput output = room_take_output(room);
    list_each (line, &output.log)
        log_line(&service->log, line->level, "%s", line->text);
    room_output_free(&output);
    room_run_rules(room, service_now(service));
    pass_on_warnings(service, room, "", room_last_error(room));
    scene_lint_motors(room_instance(room), log_warning, &service->log);
    if (starts && room_last_error(room)) {
        starts = fail(error, ERROR_BAD_REQUEST, "%s", room_last_error(room));
        error->is_placed = true;
    }
    room_destroy(room);
    return starts;
}

// Goes there from the first scene, as a game would. An error is only a warning, since a level may
// count on players or on state that a trial lacks.
static void try_level(Service *service, Scene *scene, const Scene *level) {
    Error error;
    Room *room = create_trial(service, scene, &error);
    if (!room)
        return;
    Micros now = service_now(service);
    rules_start(room, "open", &error);
    rules_settle(room, now);
    RoomOutput output = room_take_output(room);
    room_output_free(&output);

    Command reset = command_defaults(OP_RESET);
    memcpy(reset.scene, level->name, sizeof reset.scene);
    room_execute(room, &(Actor){ACTOR_RULES, .admin = true, .now = now}, &reset, NULL, &error);
    rules_settle(room, now);
    char prefix[sizeof(Name) + sizeof "level : "];
    snprintf(prefix, sizeof prefix, "level %s: ", level->name);
    pass_on_warnings(service, room, prefix, NULL);
    room_destroy(room);
}

bool service_check_scene(Service *service, Scene *scene, Error *error) {
    if (!has_sound_levels(service, scene, error) || !starts_well(service, scene, error))
        return false;
    lint(service, scene);
    list_each (level, &scene->levels)
        try_level(service, scene, *level);
    return true;
}

// NULL unless the scene builds and its rules load. What is deployed must start well, too.
static Scene *load_sound_scene(Service *service, const char *path, bool is_deployed, Error *error) {
    Scene *scene = scene_load(path, error);
    if (scene &&
        (is_deployed ? starts_well(service, scene, error) : is_sound(service, scene, error)) &&
        has_sound_levels(service, scene, error))
        return scene;
    scene_release(scene);
    return NULL;
}

static void post(Service *service, const char *scene, Reload reload) {
    list_each (hosted, &service->rooms) {
        if (strcmp((*hosted)->summary.scene, scene) != 0)
            continue;
        if (reload.saved)
            scene_retain(reload.saved);
        mailbox_post(service, *hosted, NULL,
                     (Letter){LETTER_RELOAD, .reload = memory_copy(&reload, sizeof reload)});
    }
}

// The rooms that run it take it at once, or else `is_for_later`.
static bool read_again(Service *service, Scene **offered, bool is_for_later, Error *error) {
    Scene *old = *offered, *saved = load_sound_scene(service, old->path, is_for_later, error);
    if (!saved) {
        char text[ERROR_MESSAGE_BYTES];
        error_set(error, error->code, "%s; the old version stays",
                  scene_explain(old->path, error, text));
        log_line(&service->log, LOG_WARNING, "%s", error->message);
        if (!is_for_later)
            post(service, old->name, (Reload){.error = *error});
        return false;
    }
    lint(service, saved);
    if (is_for_later)
        log_line(&service->log, LOG_INFO, "%.200s %s", old->path,
                 saved->version == old->version
                     ? "has not changed"
                     : "has changed; rooms take it as they are opened or reset");
    post(service, old->name,
         (Reload){saved, buffers_equal(&old->text, &saved->text), .is_for_later = is_for_later});
    *offered = saved;
    scene_release(old);
    return true;
}

void service_reload(Service *service, const char *path) {
    list_each (offered, &service->scenes)
        if (strcmp((*offered)->path, path) == 0)
            read_again(service, offered, false, &(Error){0});
}

void service_read_scenes_again(Service *service) {
    list_each (offered, &service->scenes)
        if (!(*offered)->built_in)
            read_again(service, offered, true, &(Error){0});
}

bool scenes_read_again(Service *service, const char *name, Error *error) {
    list_each (offered, &service->scenes)
        if (strcmp((*offered)->name, name) == 0 && !(*offered)->built_in)
            return read_again(service, offered, true, error);
    return fail(error, ERROR_BAD_REQUEST,
                "this room's scene, %s, is not from a file that the daemon was started with", name);
}
