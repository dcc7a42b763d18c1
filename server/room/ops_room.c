// The ops on the room as a whole: its clock, its state, and its players.
#include "server/room/ops.h"
#include "server/room/rules.h"

enum { TALK_A_SECOND = 3, TALK_BURST = 8 };

static bool has_joined(const Call *call) {
    return call->actor->presence->player ||
           fail(call->error, ERROR_FORBIDDEN, "%s needs a seat: join the room first",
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

// The player, if it may now tell everyone this text.
static Player *take_turn_to_talk(const Call *call, const char *key, const char *text) {
    if (!has_joined(call))
        return NULL;
    Player *player = room_player(call->room, call->actor->presence->player);
    if (!*text) {
        error_set(call->error, ERROR_BAD_REQUEST, "%s: it cannot be empty", key);
        return NULL;
    }
    if (token_bucket_left(&player->talk, call->actor->now, TALK_A_SECOND, TALK_BURST) < 1) {
        error_set(call->error, ERROR_BUSY,
                  "a player can chat or rename %d times a second; wait a moment", TALK_A_SECOND);
        return NULL;
    }
    player->talk.debt++;
    return player;
}

bool op_chat(const Call *call) {
    Room *room = call->room;
    const Player *player = take_turn_to_talk(call, "text", call->command->text);
    if (!player)
        return false;
    json_t *fields = player_describe(room, player);
    json_set_text(fields, "text", call->command->text);
    if (rules_allow(room->rules, EVENT_CHAT, fields, call->actor->now)) {
        room_emit(room, EVENT_CHAT, FOR_EVERYONE, fields);
    } else {
        json_object_set_new(call->reply, "withheld", json_true());
        json_decref(fields);
    }
    return true;
}

bool op_rename(const Call *call) {
    Player *player = take_turn_to_talk(call, "name", call->command->name);
    if (!player)
        return false;
    room_rename(call->room, player, call->command->name);
    json_set_text(call->reply, "name", call->command->name);
    return true;
}

bool op_tell(const Call *call) {
    const Player *player = NULL;
    if (ref_is_given(&call->command->player) &&
        !(player = players_find(call->room, &call->command->player, call->error)))
        return false;
    room_emit(call->room, EVENT_MESSAGE, player ? player->id : FOR_EVERYONE,
              json_pack("{sO}", "data", call->command->data));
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

bool room_replace_state(Room *room, json_t *state, Error *error) {
    if (!json_is_object(state)) {
        json_decref(state);
        return fail(error, ERROR_BAD_REQUEST, "a room's state is an object");
    }
    Buffer text = {0};
    json_write(&text, state);
    size_t size = text.count;
    if (size > MAX_STATE_BYTES || strcmp(buffer_text(&text), buffer_text(&room->state_text)) == 0) {
        json_decref(state);
        list_free(&text);
        return size <= MAX_STATE_BYTES ||
               fail(error, ERROR_TOO_LARGE,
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
    Room *room = call->room;
    if (!room_rebuild(room, room->instance->scene, instance_last_ids(room->instance), call->error))
        return false;
    if (call->command->clear)
        room_replace_state(room, json_object(), call->error);
    room_announce_start(room, "reset");
    return true;
}

bool op_leave(const Call *call) {
    if (!has_joined(call))
        return false;
    room_leave(call->room, call->actor->presence->player, LEAVE_LEFT);
    return true;
}

bool op_evict(const Call *call) {
    const Player *player = players_find(call->room, &call->command->player, call->error);
    if (player)
        room_leave(call->room, player->id, LEAVE_EVICTED);
    return player;
}
