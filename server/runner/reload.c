#include "server/runner/reload.h"

#include "server/room/output.h"
#include "server/rules/rules.h"
#include "server/runner/flush.h"
#include "server/runner/notices.h"

static void take_scene(Runner *runner, Scene *scene) {
    Room *room = runner->room;
    Scene *running = scene_retain(room_instance(room)->scene);
    // After an error the rules start again even if they are the same, so that it would show again.
    bool had_error = room_clear_error(room);
    if (had_error)
        notify_log(runner, LOG_INFO, "its scene and rules load without an error");
    Error error;
    bool is_taken = room_take_scene(room, scene, &error);
    const Scene *level = room_instance(room)->scene;
    bool is_rules_alone = buffers_equal(&running->text, &level->text),
         has_changed = had_error || !is_rules_alone || !scene_has_same_rules(running, level);
    scene_release(running);
    if (!is_taken ||
        (has_changed && !rules_start(room, is_rules_alone ? "reload" : "reset", &error)))
        room_report_error(room, error.message);
    else if (has_changed)
        notify_log(runner, LOG_INFO, "reloaded its %s", is_rules_alone ? "rules" : "scene");
}

// A room from a data folder may run an older text of the scene. It keeps that, with the saved
// rules and levels.
static void take_rules(Runner *runner, Scene *saved) {
    const Buffer *text = &room_scene(runner->room)->text;
    Scene *scene =
        scene_restore(saved->path, text->count ? text->items : "", text->count,
                      (StoredRules){reader_of(saved->rules.items, saved->rules.count),
                                    reader_of(saved->modules.items, saved->modules.count)},
                      &(Error){0});
    if (!scene)
        return;
    list_each (level, &saved->levels)
        scene_share_level(scene, scene_retain(*level));
    take_scene(runner, scene);
    scene_release(scene);
    if (room_scene(runner->room)->version != saved->version)
        room_offer_scene(runner->room, saved);
}

void runner_reload(Runner *runner, const Reload *reload) {
    if (!reload->saved)
        room_announce_error(runner->room, reload->error.message);
    else if (reload->is_for_later)
        room_offer_scene(runner->room, reload->saved);
    else if (reload->is_rules_alone)
        take_rules(runner, reload->saved);
    else
        take_scene(runner, reload->saved);
    runner_flush(runner);
}

// The service has read the files, and has sent what it found ahead of this command.
bool request_reload(Request *request) {
    take_scene(request->runner, room_newest_scene(request->runner->room));
    return true;
}
