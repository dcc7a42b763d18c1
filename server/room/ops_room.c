// The ops on the room as a whole: its clock, its state, and its players.
#include "server/room/ops.h"

static bool has_joined(const Call *call) {
    return call->actor->presence->player ||
           fail(call->fault, FAULT_FORBIDDEN, "%s needs a seat: join the room first",
                op_table[call->command->op].name);
}

bool op_say(const Call *call) {
    const Presence *presence = call->actor->presence;
    if (!has_joined(call))
        return false;
    json_t *fields = player_describe(call->room, room_player(call->room, presence->player));
    json_object_set(fields, "data", call->command->data);
    room_emit(call->room, EVENT_MESSAGE, call->room->rules ? FOR_REFEREES : FOR_EVERYONE, fields);
    return true;
}

bool op_tell(const Call *call) {
    const Player *player = NULL;
    if (ref_is_given(&call->command->player) &&
        !(player = players_find(call->room, &call->command->player, call->fault)))
        return false;
    room_emit(call->room, EVENT_MESSAGE, player ? player->id : FOR_EVERYONE,
              json_pack("{sO}", "data", call->command->data));
    return true;
}

bool op_state(const Call *call) {
    Room *room = call->room;
    const Command *command = call->command;
    if (!*command->key)
        return fail(call->fault, FAULT_BAD_REQUEST, "key: it cannot be empty");
    json_t *state = json_copy(room->state);
    if (json_is_null(command->data))
        json_object_del(state, command->key);
    else
        json_object_set(state, command->key, command->data);
    return room_replace_state(room, state, call->fault);
}

bool room_replace_state(Room *room, json_t *state, Fault *fault) {
    if (!json_is_object(state)) {
        json_decref(state);
        return fail(fault, FAULT_BAD_REQUEST, "a room's state is an object");
    }
    Buffer text = {0};
    json_write(&text, state);
    size_t size = text.count;
    if (size > MAX_STATE_BYTES || strcmp(buffer_text(&text), buffer_text(&room->state_text)) == 0) {
        json_decref(state);
        list_free(&text);
        return size <= MAX_STATE_BYTES ||
               fail(fault, FAULT_TOO_LARGE,
                    "the room's state would be %zu bytes, past the limit of %d", size,
                    MAX_STATE_BYTES);
    }
    json_decref(room->state);
    list_free(&room->state_text);
    room->state = state;
    room->state_text = text;
    room->state_version++;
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
    if (!room_rebuild(call->room, call->room->stage->scene, call->fault))
        return false;
    room_announce_start(call->room, "reset");
    return true;
}

bool op_leave(const Call *call) {
    if (!has_joined(call))
        return false;
    room_leave(call->room, call->actor->presence->player, LEAVE_LEFT);
    return true;
}

bool op_evict(const Call *call) {
    const Player *player = players_find(call->room, &call->command->player, call->fault);
    if (player)
        room_leave(call->room, player->id, LEAVE_EVICTED);
    return player;
}
