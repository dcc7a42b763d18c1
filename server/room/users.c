#include "server/room/users.h"

#include "base/text.h"
#include "server/room/roster.h"
#include "server/room/seats.h"

static bool is_named(const Ref *ref, uint32_t id, const char *name) {
    return ref->id ? ref->id == id : strcmp(ref->name, name) == 0;
}

// One whose on_leave has yet to end. NULL if there is none, or if the room has a player so named.
static Departure *find_departure(const Room *room, const Ref *ref) {
    list_each (departure, &room->output.departures)
        if (is_named(ref, departure->player.id, departure->player.name))
            return roster_find(room, ref, &(Error){0}) ? NULL : departure;
    return NULL;
}

bool room_find_user(const Room *room, const Ref *ref, User user, Name name, Error *error) {
    const Departure *departure = find_departure(room, ref);
    const Player *player = departure ? NULL : roster_find(room, ref, error);
    if (!departure && !player)
        return false;
    text_copy(user, sizeof(User), player ? player->user : departure->user);
    text_copy(name, sizeof(Name), player ? player->identity->name : departure->player.name);
    if (!*user)
        return fail(error, ERROR_NOT_FOUND,
                    "\"%s\" was seated by an earlier release, and is no user", name);
    return true;
}

json_t *room_profile(const Room *room, const Ref *ref) {
    const Departure *departure = find_departure(room, ref);
    if (departure)
        return departure->profile;
    const Player *player = roster_find(room, ref, &(Error){0});
    return player ? player->profile : NULL;
}

static void set_key(json_t *profile, const char *key, json_t *value) {
    if (value && !json_is_null(value))
        json_object_set(profile, key, value);
    else
        json_object_del(profile, key);
}

static void set_for_user(Room *room, const char *user, const char *key, json_t *value) {
    list_each (player, &room->players)
        if (strcmp(player->user, user) == 0)
            set_key(player->profile, key, value);
    list_each (departure, &room->output.departures)
        if (strcmp(departure->user, user) == 0)
            set_key(departure->profile, key, value);
}

// Adds to the count of the room's changes to that key that have yet to be stored, and returns it.
static json_int_t count_unstored(Room *room, const char *user, const char *key, int more) {
    char name[sizeof(User) + sizeof(Name) + 8];
    snprintf(name, sizeof name, "%zu %s%s", strlen(user), user, key);
    json_int_t count = json_integer_value(json_object_get(room->unstored, name)) + more;
    if (count > 0)
        json_object_set_new(room->unstored, name, json_integer(count));
    else
        json_object_del(room->unstored, name);
    return count;
}

bool profile_has_space(json_t *profile, const char *key, json_t *value) {
    json_t *changed = profile ? json_copy(profile) : json_object();
    set_key(changed, key, value);
    size_t bytes = json_written_size(changed);
    json_decref(changed);
    return bytes <= MAX_PROFILE_BYTES || json_is_null(value);
}

void room_change_profile(Room *room, const char *user, const char *key, json_t *value) {
    set_for_user(room, user, key, value);
    count_unstored(room, user, key, 1);
}

// A change of the room's own that is still on its way will be stored later, and so wins.
void room_take_profile_change(Room *room, const char *user, const char *key, json_t *value,
                              bool is_own) {
    if (count_unstored(room, user, key, -is_own) <= 0 && !is_own)
        set_for_user(room, user, key, value);
}

void room_set_profile(Room *room, uint32_t id, json_t *profile) {
    json_object_update(roster_player(room, id)->profile, profile);
}

void room_evict_user(Room *room, const char *user) {
    IndexList ids = {0};
    list_each (player, &room->players)
        if (strcmp(player->user, user) == 0)
            list_push(&ids, player->id);
    for (uint32_t i = ids.count; i-- > 0;)
        seats_leave(room, ids.items[i], LEAVE_EVICTED);
    list_free(&ids);
}

void room_take_board(Room *room, json_t *board) {
    if (room->rules)
        room->rules->on_board(room->rules, board);
}

void room_set_accounts_behind(Room *room, bool are_behind) {
    room->accounts_are_behind = are_behind;
}
