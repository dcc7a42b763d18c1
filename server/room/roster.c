#include "server/room/roster.h"

#include "base/text.h"
#include "server/room/delivery.h"

Player *roster_player(const Room *room, uint32_t id) {
    return list_find_id(&room->players, id);
}

Player *roster_find(const Room *room, const Ref *ref, Error *error) {
    Player *found = roster_player(room, ref->id);
    list_each (player, &room->players) {
        if (ref->id || strcmp(player->identity->name, ref->name) != 0)
            continue;
        if (found) {
            error_set(error, ERROR_BAD_REQUEST, "more than one player is named \"%s\"; use the id",
                      ref->name);
            return NULL;
        }
        found = player;
    }
    if (!found && ref->id)
        error_set(error, ERROR_NOT_FOUND, "there is no player %u", ref->id);
    else if (!found)
        error_set(error, ERROR_NOT_FOUND, "there is no player named \"%s\"", ref->name);
    return found;
}

uint32_t roster_own_mover(const Room *room, const Player *player) {
    const Mover *mover = instance_mover(room->instance, player->mover);
    return mover && mover->profile->identity.owner == player->id ? mover->id : 0;
}

json_t *roster_describe(const Room *room, const Player *player) {
    json_t *object = json_object();
    json_set_whole(object, "player", player->id);
    json_set_text(object, "name", player->identity->name);
    json_set_text(object, "role",
                  role_names[player->seat == NO_SEAT ? ROLE_SPECTATOR : ROLE_PLAYER]);
    if (*player->user)
        json_set_text(object, "user", player->user);
    if (player->seat != NO_SEAT)
        json_set_whole(object, "seat", player->seat);
    if (*player->team)
        json_set_text(object, "team", player->team);
    if (roster_own_mover(room, player))
        json_set_whole(object, "mover", player->mover);
    return object;
}

json_t *room_describe_member(const Room *room, const Ref *ref, Micros now) {
    const Player *player =
        ref->id ? roster_player(room, ref->id) : roster_find(room, ref, &(Error){0});
    if (!player)
        return NULL;
    json_t *described = roster_describe(room, player);
    json_object_set_new(
        described, "connected",
        json_boolean(!player->is_away && now - player->identity->heard < 2 * SECOND));
    return described;
}

bool room_has_player(const Room *room, uint32_t id) {
    return roster_player(room, id);
}

// Every secret is compared, so that the time taken says nothing of where a match stands.
uint32_t room_find_resumed(const Room *room, const char *secret) {
    uint32_t found = 0;
    list_each (player, &room->players)
        if (secrets_equal(player->secret, secret))
            found = player->id;
    return found;
}

json_t *room_describe_seated(const Room *room) {
    json_t *list = json_array();
    list_each (player, &room->players)
        if (player->seat != NO_SEAT)
            json_array_append_new(list, roster_describe(room, player));
    return list;
}

void room_list_players(const Room *room, IndexList *ids) {
    list_each (player, &room->players)
        list_push(ids, player->id);
}

json_t *room_describe_player(const Room *room, uint32_t id) {
    return roster_describe(room, roster_player(room, id));
}

SeatHolder room_seat_holder(const Room *room, uint32_t id) {
    const Player *player = roster_player(room, id);
    SeatHolder holder = {.id = id, .is_player = player->seat != NO_SEAT};
    memcpy(holder.secret, player->secret, sizeof holder.secret);
    memcpy(holder.user, player->user, sizeof holder.user);
    return holder;
}

PlayerInfo room_player_info(const Room *room, uint32_t id) {
    const Player *player = roster_player(room, id);
    assert(player);
    PlayerInfo info = {.id = id,
                       .seat = player->seat,
                       .mover = roster_own_mover(room, player),
                       .listener = player->listener,
                       .events_acked = player->events_acked,
                       .last_event = last_event_of(room, player),
                       .events = player->events,
                       .state_version = player->state_version};
    memcpy(info.name, player->identity->name, sizeof info.name);
    memcpy(info.ready, player->ready, sizeof info.ready);
    return info;
}
