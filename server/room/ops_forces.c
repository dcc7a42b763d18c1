// The ops that hold forces, and who may.
#include <xxhash.h>

#include "server/room/journal.h"
#include "server/room/ops.h"

static const Player *player_of(const Call *call) {
    return room_player(call->room, call->actor->presence->player);
}

static bool may_hold(const Call *call) {
    const Player *player = player_of(call);
    if (player && player->seat == NO_SEAT)
        return fail(call->error, ERROR_FORBIDDEN, "a spectator cannot push; join as a player");
    return player || call->actor->admin ||
           fail(call->error, ERROR_FORBIDDEN, "join the room first, or give the admin token");
}

static const Mover *find_target(const Call *call) {
    const Player *player = player_of(call);
    if (ref_is_given(&call->command->mover))
        return instance_find(call->room->instance, &call->command->mover, call->error);
    const Mover *own =
        player ? instance_mover(call->room->instance, room_own_mover(call->room, player)) : NULL;
    if (!own)
        error_set(call->error, player ? ERROR_NOT_FOUND : ERROR_BAD_REQUEST,
                  "%s needs \"mover\", as you have none of your own",
                  op_table[call->command->op].name);
    return own;
}

static bool may_move(const Call *call, const Mover *mover) {
    const Player *player = player_of(call);
    const Identity *identity = &mover->profile->identity;
    if (!player || identity->owner == player->id)
        return true;
    if (identity->owner)
        return fail(call->error, ERROR_FORBIDDEN, "mover %u belongs to player %u", mover->id,
                    identity->owner);
    return identity->shared || fail(call->error, ERROR_FORBIDDEN,
                                    "mover %u is not shared, so players cannot push it", mover->id);
}

static bool hold(const Call *call, HoldKind kind, uint32_t mover, Vec value, bool lets_go) {
    Room *room = call->room;
    const Command *command = call->command;
    Presence *presence = call->actor->presence;
    Hold held = {.mover = mover,
                 .kind = kind,
                 .is_on_own = mover && !ref_is_given(&command->mover) && !is_set(command->seconds),
                 .key = presence->key,
                 .presence = presence,
                 .value = value,
                 .until = UNTIL_REPLACED};
    if (*command->as && !presence->player) {
        held.alias = (char *)command->as;
        held.key = KEY_NAMED | XXH3_64bits(command->as, strlen(command->as));
    }
    if (is_set(command->seconds))
        held.until = room->tick + (uint64_t)round(command->seconds * room_rate(room));
    if (lets_go || held.until <= room->tick) {
        if (holds_drop(&room->holds, room->instance, &held))
            journal_drop(room, &held);
        return true;
    }
    if (!holds_put(&room->holds, held, call->error))
        return false;
    journal_hold(room, &held);
    return true;
}

static bool hold_on_mover(const Call *call, HoldKind kind, Vec value, bool lets_go) {
    if (!may_hold(call))
        return false;
    // What was held on a mover that is no longer the player's own has ended already.
    const Player *player = player_of(call);
    if (lets_go && player && !ref_is_given(&call->command->mover) &&
        !room_own_mover(call->room, player))
        return true;
    const Mover *mover = find_target(call);
    return mover && may_move(call, mover) && hold(call, kind, mover->id, value, lets_go);
}

bool op_push(const Call *call) {
    return hold_on_mover(call, HOLD_PUSH, call->command->force, vec_is_zero(call->command->force));
}

bool op_pull(const Call *call) {
    return hold_on_mover(call, HOLD_PULL, call->command->to, !is_set(call->command->to.x));
}

bool op_blow(const Call *call) {
    Vec force = call->command->force;
    double most = call->room->instance->scene->def.max_blow;
    if (!may_hold(call))
        return false;
    if (player_of(call) && most == 0 && !vec_is_zero(force))
        return fail(call->error, ERROR_FORBIDDEN,
                    "this scene lets no player blow: its max_blow is 0");
    return hold(call, HOLD_BLOW, 0, player_of(call) ? vec_limit(force, most) : force,
                vec_is_zero(force));
}

// Whose forces without a time limit are to end: one client's, or those of all who are silent.
typedef struct {
    Room *room;
    const Presence *presence;
    Micros silent_before;
} Lapse;

static bool lapses(const Hold *held, const void *context) {
    const Lapse *lapse = context;
    if (held->until != UNTIL_REPLACED ||
        (held->presence != lapse->presence && held->presence->heard >= lapse->silent_before))
        return false;
    held->presence->lapsed = true;
    journal_drop(lapse->room, held);
    return true;
}

void room_lapse_forces(Room *room, Micros silent_before) {
    holds_drop_where(&room->holds, room->instance, lapses, &(Lapse){room, NULL, silent_before});
}

void room_let_go(Room *room, const Player *player) {
    if (player->presence->hold_count)
        holds_drop_where(&room->holds, room->instance, lapses,
                         &(Lapse){room, player->presence, INT64_MIN});
}

static bool is_on_mover(const Hold *held, const void *mover) {
    return held->mover == ((const Mover *)mover)->id;
}

bool op_release(const Call *call) {
    Room *room = call->room;
    const Mover *mover = NULL;
    if (ref_is_given(&call->command->mover) &&
        !(mover = instance_find(room->instance, &call->command->mover, call->error)))
        return false;
    holds_drop_where(&room->holds, room->instance, mover ? is_on_mover : NULL, mover);
    return true;
}

static bool is_forbidden(const Hold *held, const void *context) {
    const Mover *mover = context;
    const Identity *identity = &mover->profile->identity;
    uint32_t player = held->presence->player;
    return held->mover == mover->id && player && player != identity->owner &&
           (identity->owner || !identity->shared || held->is_on_own);
}

void forces_enforce_ownership(Room *room, const Mover *mover) {
    holds_drop_where(&room->holds, room->instance, is_forbidden, mover);
}

bool op_impulse(const Call *call) {
    World *world = call->room->instance->world;
    const Mover *mover = instance_find(call->room->instance, &call->command->mover, call->error);
    if (!mover)
        return false;
    BodyDef body;
    world_get_mover(world, mover->id, &body);
    if (!body.fixed)
        body.velocity =
            vec_limit(vec_add_scaled(body.velocity, call->command->impulse, 1 / body.mass),
                      is_set(body.max_speed) ? body.max_speed : MAX_SPEED);
    world_set_mover(world, mover->id, &body);
    return true;
}
