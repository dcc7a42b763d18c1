// The ops on the room as a whole: its shared state, its timers and its clock.
#include "server/room/ops.h"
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

bool op_reset(const Call *call) {
    Room *room = call->room;
    if (!room_rebuild(room, room->instance->scene, instance_last_ids(room->instance), call->error))
        return false;
    if (call->command->clear)
        room_replace_state(room, json_object(), call->error);
    room_emit(room, EVENT_START, FOR_EVERYONE, json_pack("{ss}", "reason", "reset"));
    return true;
}
