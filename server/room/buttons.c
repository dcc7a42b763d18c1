#include "server/room/buttons.h"

#include "server/room/journal_write.h"
#include "server/room/roster.h"
#include "server/room/viewpoint.h"

static json_t *actions_of(const Room *room) {
    return room->instance->scene->def.actions;
}

static Move move_of(const Room *room, const Player *player, uint32_t action) {
    const Mover *mover = instance_mover(room->instance, roster_own_mover(room, player));
    const char *name = json_string_value(json_array_get(actions_of(room), action));
    return mover && name ? move_of_action(mover->profile->identity.moves, name)
                         : (Move){.type = MOVE_NONE};
}

bool buttons_make_move(Room *room, Player *player, uint32_t action) {
    Move move = move_of(room, player, action);
    if (move.type == MOVE_NONE)
        return false;
    const Identity *identity = &instance_mover(room->instance, player->mover)->profile->identity;
    const Hold *push =
        holds_find(&room->holds, &(Hold){player->mover, HOLD_PUSH, .key = player->identity->key});
    if (!world_make_move(room->instance->world, player->mover, &identity->control, &move,
                         push ? push->value : (Vec){0, 0}, room->tick, &player->ready[action]))
        return false;
    room->movers_version++;
    journal_move(room, player, action);
    return true;
}

static json_t *names_of(const Room *room, uint32_t buttons) {
    json_t *names = json_array();
    for (uint32_t i = 0; i < json_array_size(actions_of(room)); i++)
        if (buttons >> i & 1)
            json_array_append(names, json_array_get(actions_of(room), i));
    return names;
}

static json_t *describe(const Room *room, const Player *player) {
    json_t *fields = json_pack("{sosf}", "buttons", names_of(room, player->buttons), "seen",
                               buttons_seen(room, player));
    if (player->has_aim)
        json_object_set_new(fields, "aim", json_of_vec(player->aim));
    return fields;
}

static bool rules_take_input(const Room *room) {
    return room->rules && room->rules->event_kinds >> EVENT_INPUT & 1;
}

// Without rules it goes to everyone, and so is limited. Returns false if it was past that.
static bool say(Room *room, Player *player, json_t *data) {
    if (!room->rules) {
        if (!token_bucket_take(&player->says, clock_read(room->clock), SAYS_A_SECOND, SAY_BURST)) {
            room->output.bounds[BOUND_TALK]++;
            return false;
        }
        player->says.debt += floor((double)json_written_size(data) / BYTES_A_SAY);
    }
    json_t *fields = roster_describe(room, player);
    json_object_set(fields, "data", data);
    room_emit(room, EVENT_MESSAGE, room->rules ? FOR_REFEREES : FOR_EVERYONE, fields);
    return true;
}

// One press runs one hook: on_input if there is one, and otherwise on_message.
static void announce(Room *room, Player *player, uint32_t pressed, uint32_t released) {
    uint32_t moved = 0;
    for (uint32_t action = 0; action < MAX_ACTIONS; action++) {
        if (!(pressed >> action & 1))
            continue;
        moved |= (uint32_t)buttons_make_move(room, player, action) << action;
        if (!rules_take_input(room))
            say(room, player, json_array_get(actions_of(room), action));
    }
    if (!(pressed | released) || !room_wants(room, EVENT_INPUT))
        return;
    json_t *fields = roster_describe(room, player);
    json_object_update_new(fields, describe(room, player));
    json_object_set_new(fields, "pressed", names_of(room, pressed));
    json_object_set_new(fields, "released", names_of(room, released));
    json_object_set_new(fields, "moved", names_of(room, moved));
    room_emit(room, EVENT_INPUT, FOR_REFEREES, fields);
}

void buttons_set(Room *room, Player *player, const ButtonInput *input) {
    uint32_t before = player->buttons;
    player->stale_buttons &= input->buttons & input->held;
    player->buttons =
        input->buttons & ~player->stale_buttons & ((1U << json_array_size(actions_of(room))) - 1);
    player->has_aim = is_set(input->aim.x);
    if (player->has_aim)
        player->aim =
            box_nearest((Box){.high = world_def(room->instance->world)->size}, input->aim);
    viewpoint_take(room, player, input);
    announce(room, player, player->buttons & ~before & ~input->held, before & ~player->buttons);
}

void buttons_let_go(Room *room, Player *player) {
    player->identity->has_lost_forces |= player->buttons || player->has_aim;
    buttons_set(room, player, &(ButtonInput){.aim = {UNSET, UNSET}, .seen = UNSET, .ahead = UNSET});
}

void buttons_change_actions(Room *room, const json_t *actions) {
    if (actions == actions_of(room) || json_equal(actions, actions_of(room)))
        return;
    list_each (player, &room->players) {
        uint32_t down = player->buttons | player->stale_buttons;
        buttons_let_go(room, player);
        player->stale_buttons = down;
    }
}

json_t *room_describe_input(const Room *room, const Ref *player) {
    const Player *found = roster_find(room, player, &(Error){0});
    return found ? describe(room, found) : NULL;
}

bool buttons_take_say(Room *room, Player *player, json_t *data) {
    uint32_t action = action_index(actions_of(room), json_string_value(data));
    if (action == MAX_ACTIONS || player->seat == NO_SEAT ||
        (!rules_take_input(room) && move_of(room, player, action).type == MOVE_NONE))
        return say(room, player, data);
    announce(room, player, 1U << action, 1U << action);
    return true;
}
