// The ops on users, as the rules give them. The room's host keeps the accounts, so these only pass
// a request on to it. A client's go to the host directly.
#include "base/text.h"
#include "server/room/ops.h"
#include "server/room/roster.h"
#include "server/room/seats.h"
#include "server/room/users.h"

// A longer value counts once more for each so many bytes.
enum { REQUESTS_A_SECOND = 500, REQUEST_BURST = 5000, BYTES_A_REQUEST = 256 };

// A read of a board counts for this many.
enum { COST_OF_BOARD = 50 };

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

static bool may_request(const Call *call) {
    Room *room = call->room;
    assert(call->actor->kind == ACTOR_RULES);
    if (room->accounts_are_behind)
        return fail(call->error, ERROR_BUSY, "too many changes to users are waiting to be stored");
    if (!token_bucket_take(&room->account_requests, call->actor->now, REQUESTS_A_SECOND,
                           REQUEST_BURST))
        return fail(call->error, ERROR_BUSY,
                    "rules can make %d short changes to users a second; make them less often",
                    REQUESTS_A_SECOND);
    room->account_requests.debt +=
        call->command->op == OP_BOARD
            ? COST_OF_BOARD
            : floor((double)json_written_size(call->command->data) / BYTES_A_REQUEST);
    return true;
}

// Sets the user and the name. `*profile` is the room's copy of the user's, or NULL.
static bool find_user(const Call *call, User user, Name name, json_t **profile) {
    const Command *command = call->command;
    if (ref_is_given(&command->player)) {
        *profile = room_profile(call->room, &command->player);
        return room_find_user(call->room, &command->player, user, name, call->error);
    }
    text_copy(user, sizeof(User), command->user);
    list_each (player, &call->room->players) {
        if (*user && strcmp(player->user, user) == 0) {
            text_copy(name, sizeof(Name), player->identity->name);
            *profile = player->profile;
        }
    }
    return true;
}

static bool profile_takes(json_t *profile, const Command *command, Error *error) {
    if (!*command->key)
        return fail(error, ERROR_BAD_REQUEST, "it needs a key; room.profile(player) reads one");
    json_t *changed = profile ? json_copy(profile) : json_object();
    set_key(changed, command->key, command->data);
    size_t bytes = json_written_size(changed);
    json_decref(changed);
    if (bytes > MAX_PROFILE_BYTES && !json_is_null(command->data))
        return fail(error, ERROR_TOO_LARGE, PROFILE_TOO_LARGE);
    return true;
}

bool op_account(const Call *call) {
    Room *room = call->room;
    const Command *command = call->command;
    User user = "";
    Name name = "";
    json_t *profile = NULL;
    if (!find_user(call, user, name, &profile) ||
        (command->op == OP_PROFILE && !profile_takes(profile, command, call->error)) ||
        !may_request(call))
        return false;
    list_push(&room->output.accounts, account_request_of(command, user, name));
    if (command->op == OP_PROFILE) {
        set_for_user(room, user, command->key, command->data);
        count_unstored(room, user, command->key, 1);
    }
    if (command->op == OP_BAN)
        room_evict_user(room, user);
    return true;
}
