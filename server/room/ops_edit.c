// The ops that add, change and remove things.
#include "server/room/ops.h"

// The command's `wall`, `zone` or `link`, or NULL.
static json_t *geometry_given(const Command *command, GeometryKind *kind) {
    *kind = command->wall ? GEOMETRY_WALL : command->zone ? GEOMETRY_ZONE : GEOMETRY_LINK;
    return command->wall ? command->wall : command->zone ? command->zone : command->link;
}

// {"wall": {keys}} and {"wall": "name", keys...} both serve.
static json_t *keys_of_new_geometry(const Command *command, json_t *given) {
    json_t *keys = json_is_object(given) ? json_copy(given) : json_pack("{sO}", "name", given);
    json_object_update(keys, command->keys);
    return keys;
}

// A mover given to a player who has none becomes their own.
static void hand_to_owner(Room *room, const Mover *mover) {
    Player *owner = room_player(room, mover->profile->identity.owner);
    if (owner && !room_own_mover(room, owner)) {
        owner->mover = mover->id;
        owner->presence->lapsed = true;
    }
}

// A journal's command has no presence. It was accepted once, by whichever release wrote it.
static bool owner_exists(const Call *call) {
    if (!call->actor->presence)
        return true;
    json_t *owner = stage_key_given(call->room->stage, call->command->keys, "owner");
    double id = json_number_value(owner);
    return id < 1 || id > UINT32_MAX ||
           players_find(call->room, &(Ref){.id = (uint32_t)id}, call->fault);
}

bool op_spawn(const Call *call) {
    Stage *stage = call->room->stage;
    GeometryKind kind;
    json_t *given = geometry_given(call->command, &kind);
    if (given) {
        json_t *keys = keys_of_new_geometry(call->command, given);
        uint32_t id = stage_put_geometry(stage, kind, 0, keys, call->fault);
        json_decref(keys);
        json_set_whole(call->reply, "id", id);
        return id;
    }
    uint32_t count = owner_exists(call) ? stage_spawn(stage, call->command->keys, call->fault) : 0;
    if (!count)
        return false;
    uint32_t first = stage->last_id - count + 1;
    hand_to_owner(call->room, stage_mover(stage, first));
    json_set_whole(call->reply, "id", first);
    json_set_whole(call->reply, "count", count);
    return true;
}

bool op_remove(const Call *call) {
    Stage *stage = call->room->stage;
    GeometryKind kind;
    json_t *given = geometry_given(call->command, &kind);
    if (given) {
        uint32_t id = stage_find_geometry(stage, kind, given, call->fault);
        if (id)
            stage_remove_geometry(stage, kind, id);
        return id;
    }
    if (!ref_is_given(&call->command->mover))
        return fail(call->fault, FAULT_BAD_REQUEST,
                    "remove needs one of mover, wall, zone and link");
    Mover *mover = stage_find(stage, &call->command->mover, call->fault);
    if (mover)
        stage_remove(stage, mover);
    return mover;
}

bool op_set(const Call *call) {
    Stage *stage = call->room->stage;
    json_t *keys = call->command->keys;
    if (!json_object_size(keys))
        return fail(call->fault, FAULT_BAD_REQUEST,
                    "set needs at least one key to change, such as mass or gravity");
    GeometryKind kind;
    json_t *given = geometry_given(call->command, &kind);
    if (given) {
        uint32_t id = stage_find_geometry(stage, kind, given, call->fault);
        return id && stage_put_geometry(stage, kind, id, keys, call->fault);
    }
    if (!ref_is_given(&call->command->mover))
        return stage_set_medium(stage, keys, call->fault);
    Mover *mover = stage_find(stage, &call->command->mover, call->fault);
    if (!mover || !owner_exists(call) || !stage_set(stage, mover, keys, call->fault))
        return false;
    hand_to_owner(call->room, mover);
    if (json_object_get(keys, "owner") || json_object_get(keys, "shared") ||
        json_object_get(keys, "kind"))
        forces_enforce_ownership(call->room, mover);
    return true;
}
