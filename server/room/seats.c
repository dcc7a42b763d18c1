#include "server/room/seats.h"

#include <stdio.h>

#include "base/text.h"
#include "server/room/deferred.h"
#include "server/room/journal_write.h"
#include "server/room/memory.h"
#include "server/room/reports.h"
#include "server/room/roster.h"
#include "server/room/subscriptions.h"

// A client that never acked is most likely a one-shot tool that will not come back.
#define GRACE_WITHOUT_ACK 5.0 // s

#define AWAY_AFTER (3 * SECOND)

const char *const leave_reason_names[] = {"left", "timeout", "evicted"};

bool seats_spawn_mover(Room *room, Player *player, Error *error) {
    const json_t *keys = room->instance->scene->def.player;
    player->mover = 0;
    if (player->seat == NO_SEAT || !keys || (json_is_array(keys) && !json_array_size(keys)))
        return true;
    player->mover = instance_spawn_player(room->instance, player->seat, player->id,
                                          player->identity->name, error);
    room->movers_version++;
    return player->mover;
}

static uint32_t first_free_seat(const Room *room) {
    uint32_t seat = 0;
    while (seat < room->seats_taken.count && room->seats_taken.items[seat])
        seat++;
    return seat;
}

static void subscribe(Room *room, Player *player, const Actor *actor, const Command *command) {
    player->listener = (Listener){player->id, command->events, actor->admin || room->shows_errors,
                                  actor->admin && player->seat == NO_SEAT};
    player->identity->heard = actor->now;
    subscriptions_add(room, command->events);
}

// A page that is opened or refreshed after a mistake was saved must show it too.
static void repeat_error(Room *room, const Player *player) {
    if (room->shows_errors && room->last_error)
        room_emit(room, EVENT_ERROR, player->id, json_pack("{ss}", "message", room->last_error));
}

void seats_admit(Room *room, Player player) {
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

static Player *add_player(Room *room, const Actor *actor, const Command *command, Error *error) {
    Player player = {.id = room->last_player + 1,
                     .seat = command->role == ROLE_PLAYER ? first_free_seat(room) : NO_SEAT,
                     .events_acked = room->events.last};
    Name numbered;
    snprintf(numbered, sizeof numbered, "player %u", player.id);
    player.identity =
        identity_for_player(player.id, *command->name ? command->name : numbered, actor->now);
    text_copy(player.secret, sizeof player.secret, actor->new_secret);
    if (!seats_spawn_mover(room, &player, error)) {
        identity_release(player.identity);
        return NULL;
    }
    room->last_player++;
    subscribe(room, &player, actor, command);
    seats_admit(room, player);
    journal_join(room, &player);
    room_emit(room, EVENT_JOIN, FOR_EVERYONE, roster_describe(room, &player));
    repeat_error(room, &player);
    room_take_reports(room);
    return roster_player(room, player.id);
}

static Player *resume(Room *room, const Actor *actor, const Command *command, Error *error) {
    Player *player = roster_player(room, room_find_resumed(room, command->resume));
    if (!player) {
        error_set(error, ERROR_NOT_FOUND, NO_SUCH_SEAT);
        return NULL;
    }
    subscribe(room, player, actor, command);
    seats_set_away(room, player, false);
    repeat_error(room, player);
    return player;
}

// In a full room, a player takes the place of the spectator who has been silent longest. So does a
// spectator, if that one seems to have gone.
static bool make_space(Room *room, Role role, Micros now) {
    const Player *quietest = NULL;
    list_each (player, &room->players)
        if (player->seat == NO_SEAT &&
            (!quietest || player->identity->heard < quietest->identity->heard))
            quietest = player;
    room->output.bounds[BOUND_PLACES]++;
    if (!quietest || (role != ROLE_PLAYER && now - quietest->identity->heard < AWAY_AFTER))
        return false;
    seats_leave(room, quietest->id, LEAVE_EVICTED);
    return true;
}

static bool has_space(Room *room, Role role, Micros now, Error *error) {
    uint32_t seats = room->instance->scene->def.max_players;
    if (room->last_player >= INT32_MAX)
        return fail(error, ERROR_FULL, "the room has used up its limit of %d players' ids",
                    INT32_MAX);
    if (role == ROLE_PLAYER && room->seated >= seats)
        return fail(error, ERROR_FULL,
                    "all %u seats are taken (max_players); you can join as a spectator", seats);
    if (!memory_admit(room, BYTES_A_PLAYER, error))
        return false;
    if (room->players.count == MAX_PLAYERS && !make_space(room, role, now))
        return fail(error, ERROR_FULL, "the room is at its limit of %d players and spectators",
                    MAX_PLAYERS);
    return true;
}

Player *seats_join(Room *room, const Actor *actor, const Command *command, Error *error) {
    if (*command->resume)
        return resume(room, actor, command, error);
    return has_space(room, command->role, actor->now, error)
               ? add_player(room, actor, command, error)
               : NULL;
}

void seats_set_away(Room *room, Player *player, bool is_away) {
    if (player->is_away == is_away || player->seat == NO_SEAT)
        return;
    player->is_away = is_away;
    journal_away(room, player);
    room_emit(room, is_away ? EVENT_AWAY : EVENT_BACK, FOR_EVERYONE, roster_describe(room, player));
}

void seats_rename(Room *room, Player *player, const char *name) {
    Name was;
    text_copy(was, sizeof was, player->identity->name);
    if (strcmp(name, was) == 0)
        return;
    text_copy(player->identity->name, sizeof was, name);
    // A label that the scene or the rules chose is theirs to change.
    list_each (mover, &room->instance->movers)
        if (mover->profile && mover->profile->identity.owner == player->id &&
            strcmp(mover->profile->identity.label, was) == 0)
            instance_set_label(room->instance, mover, name);
    room->movers_version++;
    room->roster_version++;
    journal_rename(room, player);
    json_t *fields = roster_describe(room, player);
    json_set_text(fields, "was", was);
    room_emit(room, EVENT_RENAME, FOR_EVERYONE, fields);
}

static bool is_held_by(const Hold *hold, const void *identity) {
    return hold->identity == identity;
}

void seats_leave(Room *room, uint32_t id, LeaveReason reason) {
    uint32_t position = list_position_of_id(&room->players, id);
    Player player = room->players.items[position];
    json_t *fields = roster_describe(room, &player);
    json_set_text(fields, "reason", leave_reason_names[reason]);

    deferred_drop(room, id);
    list_free(&player.viewpoint.predicted);
    holds_drop_where(&room->holds, room->instance, is_held_by, player.identity);
    if (room->driver.on_leave)
        room->driver.on_leave(room->driver.context, room, id);
    room->movers_version++;
    if (player.seat != NO_SEAT) {
        room->seats_taken.items[player.seat] = false;
        room->seated--;
    }
    room->roster_version++;
    list_push(&room->output.departures,
              (Departure){room_player_info(room, id), room->events.last, reason});
    identity_release(player.identity);
    list_remove(&room->players, position);
    journal_leave(room, id, reason);
    room_emit(room, EVENT_LEAVE, FOR_EVERYONE, fields);
}

void seats_expire(Room *room, Micros now) {
    // An idle client acks only twice a second, so a grace under a second would unseat everyone.
    double grace = greater(room->instance->scene->def.grace, 1);
    for (uint32_t i = room->players.count; i-- > 0;) {
        Player *player = &room->players.items[i];
        Micros silence = now - player->identity->heard;
        if (to_seconds(silence) > (player->has_acked ? grace : lesser(grace, GRACE_WITHOUT_ACK)))
            seats_leave(room, player->id, LEAVE_TIMEOUT);
        else if (silence >= AWAY_AFTER)
            seats_set_away(room, player, true);
    }
}
