// Putting a saved scene, or its saved rules, into the rooms that run it.
#include "server/net/state.h"

static bool is_sound(Service *service, Scene *scene, Error *error) {
    Room *trial = room_create(scene->name, scene, service_clock(service), error);
    bool sound = trial && room_start_rules(trial, "open", error);
    if (trial)
        room_destroy(trial);
    return sound;
}

static bool runs(const Venue *venue, const Scene *scene) {
    return strcmp(venue->room->instance->scene->name, scene->name) == 0;
}

static void reload_room(Service *service, Venue *venue, Scene *scene) {
    Room *room = venue->room;
    // After an error the rules start again even if they are the same, so that it would show again.
    bool had_error = room_clear_error(room);
    if (had_error)
        service_log(service, LOG_INFO, "%s: its scene and rules load without an error", room->name);
    bool is_rules_alone = buffers_equal(&room->instance->scene->text, &scene->text);
    if (!had_error && is_rules_alone && buffers_equal(&room->instance->scene->rules, &scene->rules))
        return;

    Error error;
    if (!room_take_scene(room, scene, instance_last_ids(room->instance), &error)) {
        room_report_error(room, error.message);
        return;
    }

    if (room_start_rules(room, is_rules_alone ? "reload" : "reset", &error))
        service_log(service, LOG_INFO, "%s: reloaded its %s", room->name,
                    is_rules_alone ? "rules" : "scene");
    else
        room_report_error(room, error.message);
}

// A room from a data folder may run an older text of the scene, and keeps it.
static void reload_rules(Service *service, Venue *venue, const Scene *saved) {
    const Buffer *text = &venue->room->instance->scene->text;
    Scene *scene = scene_restore(saved->path, text->count ? text->items : "", text->count,
                                 reader_of(saved->rules.items, saved->rules.count), &(Error){0});
    if (scene)
        reload_room(service, venue, scene);
    scene_release(scene);
}

void service_reload(Service *service, const char *path) {
    Error error;
    Scene *scene = scene_load(path, &error);
    bool sound = scene && is_sound(service, scene, &error);
    if (sound) {
        service_lint_scene(service, scene);
    } else {
        Error bare = error;
        char text[ERROR_MESSAGE_BYTES];
        error_set(&error, bare.code, "%s; the old version stays", scene_explain(path, &bare, text));
        service_log(service, LOG_WARNING, "%s", error.message);
    }
    list_each (offered, &service->scenes) {
        if (strcmp((*offered)->path, path) != 0)
            continue;
        list_each (venue, &service->venues) {
            if (!runs(*venue, *offered))
                continue;
            if (sound && buffers_equal(&(*offered)->text, &scene->text))
                reload_rules(service, *venue, scene);
            else if (sound)
                reload_room(service, *venue, scene);
            else
                room_announce_error((*venue)->room, error.message);
            venue_settle(service, *venue);
        }
        if (sound) {
            scene_release(*offered);
            *offered = scene_retain(scene);
        }
    }
    scene_release(scene);
}

const Scene *service_scene(const Service *service, uint32_t index) {
    return index < service->scenes.count ? service->scenes.items[index] : NULL;
}
