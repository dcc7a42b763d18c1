// The ops that hold forces or change a mover's motion, and the checks of who may push what.
#include <stdio.h>
#include <xxhash.h>

#include "server/room/deferred.h"
#include "server/room/journal_write.h"
#include "server/room/knowledge.h"
#include "server/room/ops.h"
#include "server/room/roster.h"

static const Player *player_of(const Call *call) {
    return roster_player(call->room, call->actor->player);
}

// The room learns of a connection, or of its rules, when they first hold a force.
static ClientIdentity *identity_of(const Call *call) {
    const Actor *actor = call->actor;
    if (actor->kind == ACTOR_PLAYER)
        return player_of(call)->identity;
    bool is_rules = actor->kind == ACTOR_RULES;
    uint64_t key = is_rules ? KEY_RULES : KEY_CONNECTION | actor->connection;
    ClientIdentity *identity = identities_find(&call->room->guests, key);
    if (!identity) {
        Name name = "the rules";
        if (!is_rules)
            snprintf(name, sizeof name, "connection %u", (uint32_t)actor->connection);
        identity = identity_create(key, name, 0);
        identities_add(&call->room->guests, identity);
    }
    identity->heard = is_rules ? FOREVER : actor->now;
    return identity;
}

static bool may_hold(const Call *call) {
    const Player *player = player_of(call);
    if (player && player->seat == NO_SEAT)
        return fail(call->error, ERROR_FORBIDDEN, "a spectator cannot push; join as a player");
    if (!player && !call->actor->admin)
        return fail(call->error, ERROR_FORBIDDEN, "join the room first, or give the admin token");
    if (!player && is_set(call->command->tick))
        return fail(call->error, ERROR_BAD_REQUEST,
                    "tick: only a seated player's input can wait for a tick");
    return true;
}

static const Mover *find_target(const Call *call) {
    const Player *player = player_of(call);
    if (ref_is_given(&call->command->mover))
        return room_find_known_mover(call->room, call->actor, &call->command->mover, call->error);
    const Mover *own =
        player ? instance_mover(call->room->instance, roster_own_mover(call->room, player)) : NULL;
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
    if (!identity->shared)
        return fail(call->error, ERROR_FORBIDDEN,
                    "mover %u is not shared, so players cannot push it", mover->id);
    return true;
}

static bool suits_control(const Call *call, const Mover *mover) {
    const Command *command = call->command;
    const Identity *identity = &mover->profile->identity;
    if (identity->control.type == CONTROL_NONE || !identity->owner ||
        identity->owner != call->actor->player ||
        (command->op == OP_PUSH && command->torque == 0 && vec_is_zero(command->point)))
        return true;
    return fail(
        call->error, ERROR_FORBIDDEN,
        "mover %u has a control, so its owner may not pull it, nor give a torque or a point",
        mover->id);
}

static bool hold(const Call *call, HoldKind kind, uint32_t mover, Vec value, bool lets_go) {
    Room *room = call->room;
    const Command *command = call->command;
    if (deferred_add(call))
        return true;
    ClientIdentity *identity = identity_of(call);
    Hold held = {.mover = mover,
                 .kind = kind,
                 .is_on_own = mover && !ref_is_given(&command->mover) && !is_set(command->seconds),
                 .key = identity->key,
                 .identity = identity,
                 .value = value,
                 .point = kind == HOLD_BLOW ? (Vec){0, 0} : command->point,
                 .torque = kind == HOLD_PUSH ? command->torque : 0,
                 .until = UNTIL_REPLACED};
    if (*command->as && !identity->player) {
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
    // A player who has no mover of its own may still let go. That succeeds and does nothing, since
    // the force ended when the mover stopped being the player's.
    const Player *player = player_of(call);
    if (lets_go && player && !ref_is_given(&call->command->mover) &&
        !roster_own_mover(call->room, player))
        return true;
    const Mover *mover = find_target(call);
    // A force on a mover that has gone out of sight ends too. The reply is the same as if the mover
    // had been removed, since the player may not know which.
    const Mover *hidden =
        !mover && lets_go ? instance_find(call->room->instance, &call->command->mover, NULL) : NULL;
    if (hidden)
        hold(call, kind, hidden->id, value, true);
    return mover && may_move(call, mover) && (lets_go || suits_control(call, mover)) &&
           hold(call, kind, mover->id, value, lets_go);
}

bool op_push(const Call *call) {
    return hold_on_mover(call, HOLD_PUSH, call->command->force,
                         vec_is_zero(call->command->force) && call->command->torque == 0);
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
    deferred_drop_forces(room, mover);
    return true;
}

bool op_impulse(const Call *call) {
    World *world = call->room->instance->world;
    const Mover *mover = instance_find(call->room->instance, &call->command->mover, call->error);
    if (!mover)
        return false;
    BodyDef body;
    world_get_mover(world, mover->id, &body);
    body_strike(&body, call->command->impulse, call->command->point);
    world_set_mover(world, mover->id, &body);
    return true;
}
