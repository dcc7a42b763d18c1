// The ops that add, change and remove things.
#include "server/room/forces.h"
#include "server/room/memory.h"
#include "server/room/ops.h"
#include "server/room/roster.h"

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
    Player *owner = roster_player(room, mover->profile->identity.owner);
    if (owner && !roster_own_mover(room, owner)) {
        owner->mover = mover->id;
        owner->identity->has_lost_forces = true;
        room->roster_version++;
    }
}

// A journal's command is not checked again, since an earlier release may have been less strict.
static bool owner_exists(const Call *call) {
    if (call->actor->kind == ACTOR_JOURNAL)
        return true;
    json_t *owner = instance_key_given(call->room->instance, call->command->keys, "owner");
    double id = json_number_value(owner);
    return id < 1 || id > UINT32_MAX ||
           roster_find(call->room, &(Ref){.id = (uint32_t)id}, call->error);
}

// A point of a wall or a shape takes some ten bytes as text, and twenty times that in the world.
static size_t bytes_to_spawn(const Call *call, const json_t *geometry) {
    json_t *keys = call->command->keys;
    double count =
        geometry ? 1 : json_number_value(instance_key_given(call->room->instance, keys, "count"));
    return (size_t)clamp(count, 1, MAX_MOVERS) * BYTES_A_MOVER +
           json_written_size(json_object_get(keys, "data")) +
           20 * (json_written_size(geometry) + json_written_size(json_object_get(keys, "points")) +
                 json_written_size(json_object_get(keys, "shape")));
}

static bool may_set_data(const Call *call, const Mover *mover) {
    const Profile *profile = mover->profile;
    size_t now = profile->data_start ? profile->look->length - profile->data_start : sizeof "null",
           wanted = json_written_size(json_object_get(call->command->keys, "data"));
    return wanted <= now || memory_admit(call->room, wanted - now, call->error);
}

bool op_spawn(const Call *call) {
    SceneInstance *instance = call->room->instance;
    GeometryKind kind;
    json_t *given = geometry_given(call->command, &kind);
    if (!memory_admit(call->room, bytes_to_spawn(call, given), call->error))
        return false;
    if (given) {
        json_t *keys = keys_of_new_geometry(call->command, given);
        uint32_t id = instance_put_geometry(instance, kind, 0, keys, call->error);
        json_decref(keys);
        json_set_whole(call->reply, "id", id);
        return id;
    }
    uint32_t count =
        owner_exists(call) ? instance_spawn(instance, call->command->keys, call->error) : 0;
    if (!count)
        return false;
    uint32_t first = instance->last_id - count + 1;
    hand_to_owner(call->room, instance_mover(instance, first));
    json_set_whole(call->reply, "id", first);
    json_set_whole(call->reply, "count", count);
    return true;
}

bool op_remove(const Call *call) {
    SceneInstance *instance = call->room->instance;
    GeometryKind kind;
    json_t *given = geometry_given(call->command, &kind);
    if (given) {
        uint32_t id = instance_find_geometry(instance, kind, given, call->error);
        if (id)
            instance_remove_geometry(instance, kind, id);
        return id;
    }
    if (!ref_is_given(&call->command->mover))
        return fail(call->error, ERROR_BAD_REQUEST,
                    "remove needs one of mover, wall, zone and link");
    Mover *mover = instance_find(instance, &call->command->mover, call->error);
    if (mover)
        instance_remove(instance, mover);
    return mover;
}

bool op_set(const Call *call) {
    SceneInstance *instance = call->room->instance;
    json_t *keys = call->command->keys;
    if (!json_object_size(keys))
        return fail(call->error, ERROR_BAD_REQUEST,
                    "set needs at least one key to change, such as mass or gravity");
    GeometryKind kind;
    json_t *given = geometry_given(call->command, &kind);
    if (given) {
        uint32_t id = instance_find_geometry(instance, kind, given, call->error);
        return id && instance_put_geometry(instance, kind, id, keys, call->error);
    }
    if (!ref_is_given(&call->command->mover))
        return instance_set_medium(instance, keys, call->error);
    Mover *mover = instance_find(instance, &call->command->mover, call->error);
    if (!mover || !owner_exists(call) || !may_set_data(call, mover) ||
        !instance_set(instance, mover, keys, call->error))
        return false;
    hand_to_owner(call->room, mover);
    if (json_object_get(keys, "owner") || json_object_get(keys, "shared") ||
        json_object_get(keys, "kind") || json_object_get(keys, "control"))
        forces_enforce_ownership(call->room, mover);
    return true;
}
