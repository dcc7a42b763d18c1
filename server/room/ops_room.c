// The ops on the room as a whole: its shared state, its timers, its clock, its lock, its level
// and its saves.
#include "server/room/ops.h"
#include "server/room/private_state.h"
#include "server/room/rebuild.h"
#include "server/room/saves.h"
#include "server/room/timers.h"

bool op_state(const Call *call) {
    Room *room = call->room;
    const Command *command = call->command;
    if (!*command->key)
        return fail(call->error, ERROR_BAD_REQUEST, "key: it cannot be empty");
    if (ref_is_given(&command->audience))
        return private_state_set(room, &command->audience, command->key, command->data,
                                 call->error);
    json_t *state = json_copy(room->state);
    if (json_is_null(command->data))
        json_object_del(state, command->key);
    else
        json_object_set(state, command->key, command->data);
    return room_replace_state(room, state, call->error);
}

bool op_timer(const Call *call) {
    const Command *command = call->command;
    if (!*command->name)
        return fail(call->error, ERROR_BAD_REQUEST, "name: it cannot be empty");
    if (is_set(command->delay) || is_set(command->every))
        return timers_set(call->room, command->name, command->delay, command->every, command->data,
                          call->error);
    if (command->data)
        return fail(call->error, ERROR_BAD_REQUEST, "a timer with data needs delay or every");
    timers_cancel(call->room, command->name);
    return true;
}

bool op_pause(const Call *call) {
    call->room->paused = true;
    return true;
}

bool op_resume(const Call *call) {
    if (call->room->paused)
        call->room->live_since = call->actor->now;
    call->room->paused = false;
    return true;
}

bool op_lock(const Call *call) {
    call->room->locked = call->command->op == OP_LOCK;
    return true;
}

// A match finishes on the version that it began with, whatever levels its rules go through.
static Scene *scene_after_reset(const Room *room, ActorKind actor) {
    return actor == ACTOR_RULES && room->setup.is_match ? room->scene : room_newest_scene(room);
}

static bool has_level(Scene *scene, const char *name, Error *error) {
    if (scene_level(scene, name))
        return true;
    return fail(error, ERROR_NOT_FOUND, "scene: \"%s\" is not among the levels of %s", name,
                scene->name);
}

bool room_has_level(const Room *room, const char *name, Error *error) {
    return has_level(scene_after_reset(room, ACTOR_RULES), name, error);
}

static bool rebuild(const Call *call, Scene *scene) {
    Room *room = call->room;
    const Command *command = call->command;
    if ((*command->scene && !has_level(scene, command->scene, call->error)) ||
        (scene != room->scene &&
         !room_change_scene(room, scene, instance_last_ids(room->instance), call->error)))
        return false;
    return room_rebuild(
        room, *command->scene ? scene_level(scene, command->scene) : room->instance->scene,
        command->seed, instance_last_ids(room->instance), call->error);
}

bool op_reset(const Call *call) {
    Room *room = call->room;
    Scene *before = scene_retain(room->instance->scene);
    bool is_rebuilt = rebuild(call, scene_after_reset(room, call->actor->kind));
    if (!scene_has_same_rules(before, room->instance->scene) || (is_rebuilt && room->rules_due))
        room->rules_due = "reset";
    scene_release(before);
    if (!is_rebuilt)
        return false;
    if (call->command->clear) {
        room_replace_state(room, json_object(), call->error);
        private_state_clear(room);
    }
    // New rules send `start` themselves, once they have been loaded.
    if (!room->rules_due)
        room_emit(room, EVENT_START, FOR_EVERYONE, json_pack("{ss}", "reason", "reset"));
    return true;
}

bool op_save(const Call *call) {
    return saves_put(call->room, call->command->name, call->error);
}

bool op_restore(const Call *call) {
    return saves_restore(call->room, call->command->name, call->actor->now, call->error);
}
