// The ops on users, as the rules give them. The room's host keeps the accounts, so these only pass
// a request on to it. A client's go to the host directly.
#include "base/text.h"
#include "server/room/ops.h"
#include "server/room/users.h"

enum { REQUESTS_A_SECOND = 500, REQUEST_BURST = 5000 };

// A change counts once more for each so many bytes, and for each so many keys of its profile, all
// of which the store measures.
enum { BYTES_A_REQUEST = 256, KEYS_A_REQUEST = 32 };

// A read of a board counts for this many.
enum { COST_OF_BOARD = 50 };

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
    if (!profile_has_space(profile, command->key, command->data))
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
        room->account_requests.debt += floor((double)json_object_size(profile) / KEYS_A_REQUEST);
        room_change_profile(room, user, command->key, command->data);
    }
    if (command->op == OP_BAN)
        room_evict_user(room, user);
    return true;
}
