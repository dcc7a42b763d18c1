#include "server/room/admission.h"

#include "server/room/memory.h"
#include "server/room/seats.h"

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

static bool has_seat(const Room *room, Role role, Error *error) {
    uint32_t seats = room->instance->scene->def.max_players;
    if (role == ROLE_PLAYER && room->locked)
        return fail(error, ERROR_FORBIDDEN, "the room is locked; you can join as a spectator");
    if (role == ROLE_PLAYER && room->seated >= seats)
        return fail(error, ERROR_FULL,
                    "all %u seats are taken (max_players); you can join as a spectator", seats);
    return true;
}

static bool has_space(Room *room, Role role, Micros now, Error *error) {
    if (room->last_player >= INT32_MAX)
        return fail(error, ERROR_FULL, "the room has used up its limit of %d players' ids",
                    INT32_MAX);
    if (!memory_admit(room, BYTES_A_PLAYER, error))
        return false;
    if (room->players.count == MAX_PLAYERS && !make_space(room, role, now))
        return fail(error, ERROR_FULL, "the room is at its limit of %d players and spectators",
                    MAX_PLAYERS);
    return true;
}

bool team_is_allowed(const char *team, Error *error) {
    if (strcmp(team, RULES_NAME) == 0)
        return fail(error, ERROR_BAD_REQUEST,
                    "team: \"" RULES_NAME "\" stands for the rules, so no team has that name");
    return true;
}

// A choice that cannot be met is the rules' mistake, and not the newcomer's.
static bool check_choice(Room *room, const Admission *admission, Error *error) {
    uint32_t seat = admission->seat;
    if (seat != NO_SEAT && seat >= room->instance->scene->def.max_players)
        error_set(error, ERROR_BAD_REQUEST, "seat %u is past max_players; seats count from 0",
                  seat);
    else if (seat != NO_SEAT && seats_is_taken(room, seat))
        error_set(error, ERROR_BAD_REQUEST, "seat %u is taken", seat);
    else if (team_is_allowed(admission->team, error))
        return true;
    error_set(error, error->code, "%s: on_admit: %s", room->instance->scene->rules_path,
              error->message);
    room_count_rule_error(room);
    room_log(room, LOG_INFO, "%s", error->message);
    room_announce_error(room, error->message);
    return fail(error, ERROR_FORBIDDEN, RULES_FAILED_TO_ADMIT);
}

static bool ask_rules(Room *room, const Actor *actor, const Command *command, Admission *admission,
                      Error *error) {
    const Applicant *applicant = actor->applicant;
    json_t *fields =
        json_pack("{ss ss ss sO* so}", "name", seats_name_for(room, command->name, (Name){0}),
                  "role", role_names[command->role], "user", applicant->user, "data", command->data,
                  "profile", applicant->profile ? json_incref(applicant->profile) : json_object());
    bool is_admitted = room->rules->admit(room->rules, fields, actor->now, admission, error);
    json_decref(fields);
    if (command->role == ROLE_SPECTATOR)
        admission->seat = NO_SEAT;
    return is_admitted && check_choice(room, admission, error);
}

bool admission_check(Room *room, const Actor *actor, const Command *command, Admission *admission,
                     Error *error) {
    *admission = (Admission){.seat = NO_SEAT};
    return has_seat(room, command->role, error) &&
           (!room->rules || ask_rules(room, actor, command, admission, error)) &&
           has_space(room, command->role, actor->now, error);
}
