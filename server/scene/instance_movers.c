// Adding, finding, changing and removing an instance's movers.
#include "base/text.h"
#include "server/scene/mover_keys.h"
#include "server/scene/profiles.h"
#include "server/scene/scatter.h"

static void attach_profile(SceneInstance *instance, Mover *mover, Profile *profile) {
    mover->profile = profile;
    instance->hides_movers |= profile->identity.visible_to != NULL;
    instance->controlled += profile->identity.control.type != CONTROL_NONE;
    if (*profile->identity.name)
        json_set_whole(instance->mover_ids, profile->identity.name, mover->id);
}

void instance_forget_mover(SceneInstance *instance, Mover *mover) {
    const char *name = mover->profile->identity.name;
    if (*name && json_number_at(instance->mover_ids, name) == mover->id)
        json_object_del(instance->mover_ids, name);
    instance->controlled -= mover->profile->identity.control.type != CONTROL_NONE;
    profile_release(mover->profile);
    mover->profile = NULL;
}

void instance_remove(SceneInstance *instance, Mover *mover) {
    world_remove_mover(instance->world, mover->id);
    instance_forget_mover(instance, mover);
}

Mover *instance_mover(const SceneInstance *instance, uint32_t id) {
    Mover *mover = list_find_id(&instance->movers, id);
    return mover && mover->profile ? mover : NULL;
}

void instance_clear_push(SceneInstance *instance, uint32_t id) {
    if (!instance_mover(instance, id))
        return;
    world_set_push(instance->world, id, (Vec){0, 0});
    world_set_torque(instance->world, id, 0);
}

void instance_refuse_mover(const Ref *ref, Error *error) {
    if (ref->id)
        error_set(error, ERROR_NOT_FOUND, "there is no mover %u", ref->id);
    else
        error_set(error, ERROR_NOT_FOUND, "there is no mover named \"%s\"", ref->name);
}

Mover *instance_find(const SceneInstance *instance, const Ref *ref, Error *error) {
    Mover *mover = instance_mover(
        instance, ref->id ? ref->id + instance->id_offset
                          : (uint32_t)json_number_at(instance->mover_ids, ref->name));
    if (!mover && error)
        instance_refuse_mover(ref, error);
    return mover;
}

// `old` is what the one mover was before, or NULL for new ones.
static bool check_limits(const World *world, const BodyDef *body, uint32_t count,
                         const BodyDef *old, Error *error) {
    uint64_t corners = world_corner_count(world) +
                       (uint64_t)count * (body->shape ? body->shape->corner_count : 0) -
                       (old && old->shape ? old->shape->corner_count : 0);
    if (corners > MAX_CORNERS)
        return fail(error, ERROR_FULL, "shape: that would pass the limit of %d corners in a room",
                    MAX_CORNERS);
    if (body->attracts != 0 &&
        world_attractors(world)->count + count - (old && old->attracts != 0) > MAX_ATTRACTORS)
        return fail(error, ERROR_FULL,
                    "attracts: that would pass the limit of %d attractors in a room",
                    MAX_ATTRACTORS);
    return true;
}

static bool name_is_free(const SceneInstance *instance, const char *name, uint32_t id, json_t *keys,
                         Error *error) {
    uint32_t holder = (uint32_t)json_number_at(instance->mover_ids, name);
    if (!holder || holder == id)
        return true;
    error_set(error, ERROR_BAD_REQUEST, "name: there is a mover named \"%s\" already", name);
    return error_locate(error, keys, "name");
}

void instance_drop_removed(SceneInstance *instance) {
    uint32_t kept = 0;
    list_each (mover, &instance->movers)
        if (mover->profile)
            instance->movers.items[kept++] = *mover;
    instance->movers.count = kept;
}

static void add_group(SceneInstance *instance, const MoverDef *def, const Placement *placements) {
    if (instance->movers.count > 2 * world_mover_count(instance->world))
        instance_drop_removed(instance);
    Profile *profile = profile_for(
        def,
        instance->movers.count ? instance->movers.items[instance->movers.count - 1].profile : NULL);
    profile->references += def->count - 1;
    for (uint32_t i = 0; i < def->count; i++) {
        BodyDef body = def->body;
        body.at = placements[i].at;
        body.radius = placements[i].radius;
        if (is_set(def->mass_high))
            body.mass = random_between(&instance->random, body.mass, def->mass_high);
        if (def->speed > 0)
            body.velocity = vec_limit(
                vec_add_scaled(body.velocity, random_in_disc(&instance->random), def->speed),
                MAX_SPEED);
        world_add_mover(instance->world, ++instance->last_id, &body);
        list_push(&instance->movers, (Mover){.id = instance->last_id});
        attach_profile(instance, &instance->movers.items[instance->movers.count - 1], profile);
    }
}

bool instance_set_profile(SceneInstance *instance, Mover *mover, const StoredProfile *stored) {
    Profile *profile =
        profile_restore(stored, mover > instance->movers.items ? mover[-1].profile : NULL);
    if (profile && mover->profile)
        instance_forget_mover(instance, mover);
    if (profile)
        attach_profile(instance, mover, profile);
    return profile;
}

static bool spawn(SceneInstance *instance, const MoverDef *def, bool may_overlap, Error *error) {
    if (world_mover_count(instance->world) + def->count > MAX_MOVERS)
        return fail(error, ERROR_FULL, "that would pass the limit of %d movers in a room",
                    MAX_MOVERS);
    if (instance->last_id + def->count > INT32_MAX)
        return fail(error, ERROR_FULL, "the room has used up its limit of %d ids", INT32_MAX);
    if (!check_limits(instance->world, &def->body, def->count, NULL, error))
        return false;
    Placement *placements = memory_zeroed(def->count, sizeof *placements);
    Random random = instance->random;
    bool placed = scatter(instance, def, may_overlap, &random, placements, error);
    if (placed) {
        instance->random = random;
        add_group(instance, def, placements);
    }
    free(placements);
    return placed;
}

uint32_t instance_spawn(SceneInstance *instance, json_t *keys, Error *error) {
    MoverDef def;
    Layers layers = instance->layers;
    if (!mover_read_new(instance, keys, &def, &layers, error) ||
        !name_is_free(instance, def.identity.name, 0, keys, error) ||
        !spawn(instance, &def, false, error))
        return 0;
    instance->layers = layers;
    return def.count;
}

uint32_t instance_spawn_player(SceneInstance *instance, uint32_t seat, uint32_t player,
                               const char *label, Error *error) {
    json_t *keys = instance->scene->def.player;
    if (json_is_array(keys))
        keys = json_array_get(keys, seat % json_array_size(keys));
    MoverDef def;
    if (!mover_read_new(instance, keys, &def, &instance->layers, error))
        return 0;
    def.count = 1;
    def.identity.owner = player;
    if (!*def.identity.label)
        text_copy(def.identity.label, sizeof def.identity.label, label);
    if (json_object_get(instance->mover_ids, def.identity.name))
        def.identity.name[0] = '\0';
    return spawn(instance, &def, true, error) ? instance->last_id : 0;
}

// The caller owns its `data`.
static MoverDef def_of(const SceneInstance *instance, const Mover *mover) {
    MoverDef def = mover_defaults();
    def.identity = mover->profile->identity;
    def.identity.data = profile_data(mover->profile);
    world_get_mover(instance->world, mover->id, &def.body);
    return def;
}

static void change_profile(SceneInstance *instance, Mover *mover, const MoverDef *def) {
    Mover old = *mover;
    mover->profile = profile_for(def, old.profile);
    if (mover->profile == old.profile) {
        old.profile->references--;
        return;
    }
    instance_forget_mover(instance, &old);
    attach_profile(instance, mover, mover->profile);
}

void instance_set_label(SceneInstance *instance, Mover *mover, const char *label) {
    MoverDef def = def_of(instance, mover);
    text_copy(def.identity.label, sizeof def.identity.label, label);
    change_profile(instance, mover, &def);
    json_decref(def.identity.data);
}

// Apart from what the stream carries anyway, or the engine counts down.
static bool has_same_traits(const Profile *profile, BodyDef old, const MoverDef *def) {
    const BodyDef *body = &def->body;
    const Identity *before = &profile->identity, *after = &def->identity;
    old.radius = body->radius;
    old.lifetime = body->lifetime;
    // They are all doubles, and UNSET must equal itself.
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    return memcmp(&old.parameters, &body->parameters, sizeof old.parameters) == 0 &&
           old.shape == body->shape && old.filter.layer == body->filter.layer &&
           old.filter.hits == body->filter.hits && old.spin == body->spin &&
           old.fixed == body->fixed && old.sensor == body->sensor &&
           before->owner == after->owner && before->shared == after->shared;
}

static bool set_keys(SceneInstance *instance, Mover *mover, MoverDef def, json_t *keys,
                     Error *error) {
    const BodyDef old = def.body;
    Layers layers = instance->layers;
    if (!mover_read_change(instance, keys, &def, &layers, error) ||
        !check_limits(instance->world, &def.body, 1, &old, error) ||
        !name_is_free(instance, def.identity.name, mover->id, keys, error))
        return false;
    if (json_object_get(keys, "count") || json_object_get(keys, "area") ||
        json_object_get(keys, "speed") || json_is_array(json_object_get(keys, "mass")) ||
        json_is_array(json_object_get(keys, "radius")))
        return fail(error, ERROR_BAD_REQUEST,
                    "count, area, speed and [low, high] are for spawning a group, not for set");
    instance->layers = layers;
    world_set_mover(instance->world, mover->id, &def.body);
    if (def.identity.control.type != mover->profile->identity.control.type)
        instance_clear_push(instance, mover->id);
    // A kind may have an `at` too.
    mover->teleports += json_object_get(keys, "at") || !vec_equal(old.at, def.body.at);
    Profile before = *mover->profile;
    look_retain(before.handling);
    bool is_same = has_same_traits(&before, old, &def);
    change_profile(instance, mover, &def);
    mover->edits += !is_same || !profiles_handle_alike(&before, mover->profile);
    look_release(before.handling);
    return true;
}

bool instance_set(SceneInstance *instance, Mover *mover, json_t *keys, Error *error) {
    MoverDef def = def_of(instance, mover);
    bool is_done = set_keys(instance, mover, def, keys, error);
    json_decref(def.identity.data);
    return is_done;
}

json_t *instance_describe(const SceneInstance *instance, const Mover *mover) {
    MoverDef def = def_of(instance, mover);
    json_t *object = json_object();
    json_set_whole(object, "id", mover->id);
    if (def.body.shape) {
        def.shape = compound_describe(def.body.shape, def.body.radius);
        def.body.inertia = body_inertia(&def.body.parameters, def.body.shape);
    }
    schema_write(&mover_schema, &def, &instance->layers, object);
    json_decref(def.shape);
    json_decref(def.identity.data);
    if (def.body.attracts == 0)
        json_object_del(object, "attracts");
    if (def.identity.predict)
        json_object_del(object, "predict");
    return object;
}
