#include "server/room/seats.h"

#include <stdio.h>

#include "base/text.h"
#include "server/room/deferred.h"
#include "server/room/journal_write.h"
#include "server/room/known_geometry.h"
#include "server/room/private_state.h"
#include "server/room/reports.h"
#include "server/room/roster.h"
#include "server/room/subscriptions.h"

// A client that never acked is most likely a one-shot tool that will not come back.
#define GRACE_WITHOUT_ACK 5.0 // s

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

bool seats_is_taken(const Room *room, uint32_t seat) {
    return seat < room->seats_taken.count && room->seats_taken.items[seat];
}

static uint32_t first_free_seat(const Room *room) {
    uint32_t seat = 0;
    while (seats_is_taken(room, seat))
        seat++;
    return seat;
}

const char *seats_name_for(const Room *room, const char *given, Name numbered) {
    snprintf(numbered, sizeof(Name), "player %u", room->last_player + 1);
    return *given ? given : numbered;
}

static void subscribe(Room *room, Player *player, const Actor *actor, const Command *command) {
    player->listener =
        (Listener){player->id, command->events, actor->admin, actor->admin || room->shows_errors,
                   actor->admin && player->seat == NO_SEAT};
    player->identity->heard = actor->now;
    player->is_recovered = false;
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
    player.profile = json_object();
    list_push(&room->players, player);
}

Player *seats_add(Room *room, const Actor *actor, const Command *command,
                  const Admission *admission, Error *error) {
    const Applicant *applicant = actor->applicant;
    Player player = {
        .id = room->last_player + 1, .seat = admission->seat, .events_acked = room->events.last};
    if (command->role == ROLE_PLAYER && player.seat == NO_SEAT)
        player.seat = first_free_seat(room);
    player.identity =
        identity_for_player(player.id, seats_name_for(room, command->name, (Name){0}), actor->now);
    text_copy(player.secret, sizeof player.secret, applicant->secret);
    text_copy(player.user, sizeof player.user, applicant->user);
    text_copy(player.team, sizeof player.team, admission->team);
    if (!seats_spawn_mover(room, &player, error)) {
        identity_release(player.identity);
        return NULL;
    }
    room->last_player++;
    subscribe(room, &player, actor, command);
    seats_admit(room, player);
    json_object_update(roster_player(room, player.id)->profile, applicant->profile);
    journal_join(room, &player);
    // The join's `data` is for the rules alone, who read the event after the players have had it.
    json_t *fields = roster_describe(room, &player);
    room_emit(room, EVENT_JOIN, FOR_EVERYONE, json_incref(fields));
    if (command->data)
        json_object_set(fields, "data", command->data);
    json_decref(fields);
    repeat_error(room, &player);
    room_take_reports(room);
    return roster_player(room, player.id);
}

void seats_resume(Room *room, Player *player, const Actor *actor, const Command *command) {
    subscribe(room, player, actor, command);
    seats_set_away(room, player, false);
    repeat_error(room, player);
}

void seats_free_player(Player *player) {
    identity_release(player->identity);
    json_decref(player->profile);
    list_free(&player->viewpoint.predicted);
    events_destroy(player->events);
    list_free(&player->contacts);
    list_free(&player->eyes);
    known_geometry_free(player->geometry);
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
    private_state_forget_player(room, id);
    holds_drop_where(&room->holds, room->instance, is_held_by, player.identity);
    if (room->driver.on_leave)
        room->driver.on_leave(room->driver.context, room, id);
    room->movers_version++;
    if (player.seat != NO_SEAT) {
        room->seats_taken.items[player.seat] = false;
        room->seated--;
    }
    room->roster_version++;
    Departure departure = {room_player_info(room, id), .profile = json_incref(player.profile),
                           .reason = reason};
    text_copy(departure.user, sizeof departure.user, player.user);
    list_push(&room->output.departures, departure);
    player.events = NULL;
    seats_free_player(&player);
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
