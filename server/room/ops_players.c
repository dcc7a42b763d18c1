// The ops with which players come, go, press buttons and talk.
#include "base/text.h"
#include "server/room/admission.h"
#include "server/room/buttons.h"
#include "server/room/deferred.h"
#include "server/room/ops.h"
#include "server/room/roster.h"
#include "server/room/seats.h"

enum { TALK_A_SECOND = 3, TALK_BURST = 8 };

// The player who gives the command. NULL, with the error set, for anyone else.
static Player *acting_player(const Call *call) {
    Player *player = roster_player(call->room, call->actor->player);
    if (!player)
        error_set(call->error, ERROR_FORBIDDEN, "%s needs a seat: join the room first",
                  op_table[call->command->op].name);
    return player;
}

// The player whose seat the join takes back: by its secret, or as the user's own while it is away.
static Player *find_returning(const Call *call) {
    Room *room = call->room;
    if (*call->command->resume)
        return roster_player(room, room_find_resumed(room, call->command->resume));
    const char *user = call->actor->applicant->user;
    list_each (player, &room->players)
        if (call->command->role == ROLE_PLAYER && player->seat != NO_SEAT &&
            (player->is_away || player->is_recovered) && strcmp(player->user, user) == 0)
            return player;
    return NULL;
}

bool op_join(const Call *call) {
    Room *room = call->room;
    Player *player = find_returning(call);
    Admission admission;
    if (player)
        seats_resume(room, player, call->actor, call->command);
    else if (*call->command->resume)
        error_set(call->error, ERROR_NOT_FOUND, NO_SUCH_SEAT);
    else if (admission_check(room, call->actor, call->command, &admission, call->error))
        player = seats_add(room, call->actor, call->command, &admission, call->error);
    if (player)
        json_set_whole(call->reply, "player", player->id);
    return player;
}

bool op_leave(const Call *call) {
    const Player *player = acting_player(call);
    if (player)
        seats_leave(call->room, player->id, LEAVE_LEFT);
    return player;
}

bool op_evict(const Call *call) {
    const Player *player = roster_find(call->room, &call->command->player, call->error);
    if (player)
        seats_leave(call->room, player->id, LEAVE_EVICTED);
    return player;
}

bool op_team(const Call *call) {
    Room *room = call->room;
    const char *team = call->command->team;
    Player *player = roster_find(room, &call->command->player, call->error);
    if (!player || !team_is_allowed(team, call->error))
        return false;
    if (strcmp(player->team, team) == 0)
        return true;
    text_copy(player->team, sizeof player->team, team);
    // What the player may know has changed.
    player->state_version++;
    room->movers_version++;
    room->roster_version++;
    room_emit(room, EVENT_TEAM, FOR_EVERYONE, roster_describe(room, player));
    return true;
}

bool op_say(const Call *call) {
    Player *player = acting_player(call);
    if (!player)
        return false;
    if (!buttons_take_say(call->room, player, call->command->data))
        return fail(call->error, ERROR_BUSY,
                    "without rules, a player can say %d short things a second; wait a moment",
                    SAYS_A_SECOND);
    return true;
}

static bool read_buttons(const Call *call, uint32_t *buttons) {
    size_t index;
    json_t *name;
    json_array_foreach (call->command->buttons, index, name) {
        uint32_t action =
            action_index(call->room->instance->scene->def.actions, json_string_value(name));
        char got[48];
        if (action == MAX_ACTIONS)
            return fail(call->error, ERROR_BAD_REQUEST,
                        "buttons: %s is not one of the scene's actions",
                        json_describe(name, got, sizeof got));
        *buttons |= 1U << action;
    }
    return true;
}

bool op_input(const Call *call) {
    Room *room = call->room;
    Player *player = acting_player(call);
    if (!player)
        return false;
    if (player->seat == NO_SEAT)
        return fail(call->error, ERROR_FORBIDDEN, "a spectator has no buttons; join as a player");
    Command command = *call->command;
    ButtonInput *input = &command.input;
    if (!read_buttons(call, &input->buttons))
        return false;
    if (!deferred_add(&(Call){room, call->actor, &command, call->reply, call->error}))
        buttons_set(room, player, input);
    return true;
}

// Whether the player may now tell everyone this text, which is the field `key`.
static bool may_talk(const Call *call, Player *player, const char *key, const char *text) {
    if (!*text)
        return fail(call->error, ERROR_BAD_REQUEST, "%s: it cannot be empty", key);
    if (token_bucket_take(&player->talk, call->actor->now, TALK_A_SECOND, TALK_BURST))
        return true;
    call->room->output.bounds[BOUND_TALK]++;
    return fail(call->error, ERROR_BUSY,
                "a player can chat or rename %d times a second; wait a moment", TALK_A_SECOND);
}

bool op_chat(const Call *call) {
    Room *room = call->room;
    Player *player = acting_player(call);
    if (!player || !may_talk(call, player, "text", call->command->text))
        return false;
    json_t *fields = roster_describe(room, player);
    json_set_text(fields, "text", call->command->text);
    if (!room->rules || room->rules->allow(room->rules, EVENT_CHAT, fields, call->actor->now)) {
        room_emit(room, EVENT_CHAT, FOR_EVERYONE, fields);
    } else {
        json_object_set_new(call->reply, "withheld", json_true());
        json_decref(fields);
    }
    return true;
}

bool op_rename(const Call *call) {
    Player *player = acting_player(call);
    if (!player || !may_talk(call, player, "name", call->command->name))
        return false;
    seats_rename(call->room, player, call->command->name);
    json_set_text(call->reply, "name", call->command->name);
    return true;
}

bool op_tell(const Call *call) {
    const Player *player = NULL;
    if (ref_is_given(&call->command->player) &&
        !(player = roster_find(call->room, &call->command->player, call->error)))
        return false;
    room_emit(call->room, EVENT_MESSAGE, player ? player->id : FOR_EVERYONE,
              json_pack("{sO}", "data", call->command->data));
    return true;
}
