// Seats: taking, keeping and losing them.
#include <stdio.h>

#include "base/text.h"
#include "server/room/journal.h"
#include "server/room/ops.h"

// A client that never acked is most likely a one-shot tool that will not come back.
#define GRACE_WITHOUT_ACK 5.0 // s

#define AWAY_AFTER (3 * SECOND)

const char *const leave_reason_names[] = {"left", "timeout", "evicted"};

Player *room_player(const Room *room, uint32_t id) {
    return list_find_id(&room->players, id);
}

Player *players_find(const Room *room, const Ref *ref, Error *error) {
    Player *found = room_player(room, ref->id);
    list_each (player, &room->players) {
        if (ref->id || strcmp(player->presence->name, ref->name) != 0)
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

Player *room_find_resumed(const Room *room, const char *secret) {
    Player *found = NULL;
    list_each (player, &room->players)
        if (secrets_equal(player->secret, secret))
            found = player;
    return found;
}

uint32_t room_own_mover(Room *room, const Player *player) {
    const Mover *mover = instance_mover(room->instance, player->mover);
    return mover && mover->profile->identity.owner == player->id ? mover->id : 0;
}

json_t *player_describe(Room *room, const Player *player) {
    json_t *object = json_object();
    json_set_whole(object, "player", player->id);
    json_set_text(object, "name", player->presence->name);
    json_set_text(object, "role",
                  role_names[player->seat == NO_SEAT ? ROLE_SPECTATOR : ROLE_PLAYER]);
    if (player->seat != NO_SEAT)
        json_set_whole(object, "seat", player->seat);
    if (room_own_mover(room, player))
        json_set_whole(object, "mover", player->mover);
    return object;
}

bool player_embody(Room *room, Player *player, Error *error) {
    const json_t *keys = room->instance->scene->def.player;
    player->mover = 0;
    if (player->seat == NO_SEAT || !keys || (json_is_array(keys) && !json_array_size(keys)))
        return true;
    player->mover = instance_spawn_player(room->instance, player->seat, player->id,
                                          player->presence->name, error);
    room->revision++;
    return player->mover;
}

static uint32_t first_free_seat(const Room *room) {
    uint32_t seat = 0;
    while (seat < room->seats_taken.count && room->seats_taken.items[seat])
        seat++;
    return seat;
}

static bool wants_seat(const Room *room, const Command *command) {
    return command->role == ROLE_PLAYER && !room->replay;
}

static void subscribe(Room *room, Player *player, const Actor *actor, const Command *command) {
    player->listener = (Listener){player->id, command->events, actor->admin || room->shows_errors,
                                  actor->admin && player->seat == NO_SEAT};
    player->presence->heard = actor->now;
    room->events_wanted |= command->events;
}

// A page that is opened or refreshed after a mistake was saved must show it too.
static void repeat_error(Room *room, const Player *player) {
    if (room->shows_errors && room->last_error)
        room_emit(room, EVENT_ERROR, player->id, json_pack("{ss}", "message", room->last_error));
}

void room_admit(Room *room, Player player) {
    while (player.seat != NO_SEAT && room->seats_taken.count <= player.seat)
        list_push(&room->seats_taken, false);
    if (player.seat != NO_SEAT) {
        room->seats_taken.items[player.seat] = true;
        room->seated++;
    }
    room->events_wanted |= player.listener.kinds;
    room->roster_version++;
    list_push(&room->players, player);
}

static Player *seat(Room *room, const Actor *actor, const Command *command, const char *secret,
                    Error *error) {
    Player player = {.id = room->last_player + 1,
                     .seat = wants_seat(room, command) ? first_free_seat(room) : NO_SEAT,
                     .events_acked = room->events.last};
    Name numbered;
    snprintf(numbered, sizeof numbered, "player %u", player.id);
    player.presence =
        presence_for_player(player.id, *command->name ? command->name : numbered, actor->now);
    text_copy(player.secret, sizeof player.secret, secret);
    if (!player_embody(room, &player, error)) {
        presence_release(player.presence);
        return NULL;
    }
    room->last_player++;
    subscribe(room, &player, actor, command);
    room_admit(room, player);
    journal_join(room, &player);
    room_emit(room, EVENT_JOIN, FOR_EVERYONE, player_describe(room, &player));
    repeat_error(room, &player);
    room_take_reports(room);
    return room_player(room, player.id);
}

Player *room_join(Room *room, const Actor *actor, const Command *command, const char *secret,
                  Error *error) {
    uint32_t seats = room->instance->scene->def.max_players;
    if (*command->resume) {
        Player *player = room_find_resumed(room, command->resume);
        if (!player) {
            error_set(error, ERROR_NOT_FOUND, NO_SUCH_SEAT);
            return NULL;
        }
        subscribe(room, player, actor, command);
        room_set_away(room, player, false);
        repeat_error(room, player);
        return player;
    }
    if (room->last_player >= INT32_MAX)
        error_set(error, ERROR_FULL, "the room has used up its limit of %d players' ids",
                  INT32_MAX);
    else if (room->players.count == MAX_PLAYERS)
        error_set(error, ERROR_FULL, "the room is at its limit of %d players and spectators",
                  MAX_PLAYERS);
    else if (wants_seat(room, command) && room->seated >= seats)
        error_set(error, ERROR_FULL,
                  "all %u seats are taken (max_players); you can join as a spectator", seats);
    else
        return seat(room, actor, command, secret, error);
    return NULL;
}

void room_set_away(Room *room, Player *player, bool is_away) {
    if (player->is_away == is_away || player->seat == NO_SEAT)
        return;
    player->is_away = is_away;
    journal_away(room, player);
    room_emit(room, is_away ? EVENT_AWAY : EVENT_BACK, FOR_EVERYONE, player_describe(room, player));
}

void room_rename(Room *room, Player *player, const char *name) {
    Name was;
    text_copy(was, sizeof was, player->presence->name);
    if (strcmp(name, was) == 0)
        return;
    text_copy(player->presence->name, sizeof was, name);
    // A label that the scene or the rules chose is theirs to change.
    list_each (mover, &room->instance->movers)
        if (mover->profile && mover->profile->identity.owner == player->id &&
            strcmp(mover->profile->identity.label, was) == 0)
            instance_set_label(room->instance, mover, name);
    room->revision++;
    room->roster_version++;
    journal_rename(room, player);
    json_t *fields = player_describe(room, player);
    json_set_text(fields, "was", was);
    room_emit(room, EVENT_RENAME, FOR_EVERYONE, fields);
}

static bool is_held_by(const Hold *hold, const void *presence) {
    return hold->presence == presence;
}

void room_leave(Room *room, uint32_t id, LeaveReason reason) {
    uint32_t position = list_seek_id(&room->players, id);
    Player player = room->players.items[position];
    json_t *fields = player_describe(room, &player);
    json_set_text(fields, "reason", leave_reason_names[reason]);

    holds_drop_where(&room->holds, room->instance, is_held_by, player.presence);
    list_each (mover, &room->instance->movers)
        if (mover->profile && mover->profile->identity.owner == id && !room->replay)
            instance_remove(room->instance, mover);
    room->revision++;
    if (player.seat != NO_SEAT) {
        room->seats_taken.items[player.seat] = false;
        room->seated--;
    }
    room->roster_version++;
    Departure departure = {.player = player, .last_event = room->events.last, .reason = reason};
    departure.player.presence = NULL;
    text_copy(departure.name, sizeof departure.name, player.presence->name);
    list_push(&room->departures, departure);
    presence_release(player.presence);
    list_remove(&room->players, position);
    journal_leave(room, id, reason);
    room_emit(room, EVENT_LEAVE, FOR_EVERYONE, fields);
}

void players_expire(Room *room, Micros now) {
    // A client at rest need only ack twice a second, so a shorter grace would unseat everyone.
    double grace = greater(room->instance->scene->def.grace, 1);
    for (uint32_t i = room->players.count; i-- > 0;) {
        Player *player = &room->players.items[i];
        Micros silence = now - player->presence->heard;
        if (to_seconds(silence) > (player->has_acked ? grace : lesser(grace, GRACE_WITHOUT_ACK)))
            room_leave(room, player->id, LEAVE_TIMEOUT);
        else if (silence >= AWAY_AFTER)
            room_set_away(room, player, true);
    }
}
