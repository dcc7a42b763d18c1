// The ops on the room as a whole: its shared state, its timers, its clock, its lock and its level.
#include "server/room/ops.h"
#include "server/room/private_state.h"
#include "server/room/rebuild.h"
#include "server/room/timers.h"

bool room_replace_state(Room *room, json_t *state, Error *error) {
    if (!json_is_object(state)) {
        json_decref(state);
        return fail(error, ERROR_BAD_REQUEST, "a room's state is an object");
    }
    Buffer text = {0};
    json_write(&text, state);
    bool fits = text.count <= MAX_STATE_BYTES;
    if (!fits)
        error_set(error, ERROR_TOO_LARGE,
                  "the room's state would be %u bytes, past the limit of %d", text.count,
                  MAX_STATE_BYTES);
    if (!fits || buffers_equal(&text, &room->state_text)) {
        json_decref(state);
        list_free(&text);
        return fits;
    }
    json_decref(room->state);
    list_free(&room->state_text);
    room->state = state;
    room->state_text = text;
    room->state_version++;
    return true;
}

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

bool room_has_level(const Room *room, const char *name, Error *error) {
    if (scene_level(room->scene, name))
        return true;
    return fail(error, ERROR_NOT_FOUND, "scene: \"%s\" is not among the levels of %s", name,
                room->scene->name);
}

bool op_reset(const Call *call) {
    Room *room = call->room;
    const Command *command = call->command;
    if (*command->scene && !room_has_level(room, command->scene, call->error))
        return false;
    Scene *level =
        *command->scene ? scene_level(room->scene, command->scene) : room->instance->scene;
    bool has_other_rules = !buffers_equal(&level->rules, &room->instance->scene->rules);
    if (!room_rebuild(room, level, command->seed, instance_last_ids(room->instance), call->error))
        return false;
    if (command->clear) {
        room_replace_state(room, json_object(), call->error);
        private_state_clear(room);
    }
    // New rules send `start` themselves, once they have been loaded.
    room->needs_rules |= has_other_rules;
    if (!room->needs_rules)
        room_emit(room, EVENT_START, FOR_EVERYONE, json_pack("{ss}", "reason", "reset"));
    return true;
}
