// Builds an instance from its scene.
#include "server/scene/instance.h"

#include "physics/image.h"
#include "server/scene/kinds.h"
#include "server/scene/mover_keys.h"

static bool check_template(SceneInstance *instance, json_t *keys, Error *error) {
    MoverDef def;
    return mover_read_new(instance, keys, &def, &instance->layers, error);
}

// What a kind is for shows in its keys: the schema that knows the most of them, and a mover's if
// none knows more.
static const Schema *schema_of_kind(const KeyChain *chain) {
    static const Schema *const schemas[] = {&mover_schema, &wall_schema, &zone_schema,
                                            &link_schema};
    const Schema *best = NULL;
    for (size_t i = 0, most = 0; i < COUNT_OF(schemas); i++) {
        size_t known = 1;
        for (uint32_t set = 0; set < chain->count; set++)
            for (void *at = json_object_iter(chain->sets[set]); at;
                 at = json_object_iter_next(chain->sets[set], at))
                known += schema_find(schemas[i], json_object_iter_key(at), &(size_t){0}) != NULL;
        best = known > most ? schemas[i] : best;
        most = known > most ? known : most;
    }
    bool is_hidden = json_is_string(chain_get(chain, "color")) &&
                     strcmp(json_string_value(chain_get(chain, "color")), "none") == 0;
    return best == &mover_schema && is_hidden ? &wall_schema : best;
}

static bool check_kind(SceneInstance *instance, json_t *keys, Error *error) {
    KeyChain chain;
    if (!kinds_resolve(instance->scene, keys, &chain, error))
        return false;
    const Schema *schema = schema_of_kind(&chain);
    if (schema == &mover_schema)
        return check_template(instance, keys, error);
    WallDef wall = WALL_DEFAULTS;
    ZoneDef zone = ZONE_DEFAULTS;
    LinkSpec link = LINK_SPEC_DEFAULTS;
    void *def = schema == &wall_schema   ? (void *)&wall
                : schema == &zone_schema ? (void *)&zone
                                         : (void *)&link;
    bool valid = chain_read(&chain, schema, def, &instance->layers, error);
    shape_free(&wall.shape);
    shape_free(&zone.shape);
    return valid;
}

static bool check_kinds(SceneInstance *instance, Error *error) {
    const char *name;
    json_t *keys, *kinds = instance->scene->def.kinds;
    json_object_foreach (kinds, name, keys) {
        if (strlen(name) > MAX_NAME_BYTES)
            error_set(error, ERROR_BAD_REQUEST,
                      "a kind's name is longer than the limit of %d bytes", MAX_NAME_BYTES);
        else if (check_kind(instance, keys, error))
            continue;
        return error_locate(error, kinds, name);
    }
    return true;
}

static bool check_players(SceneInstance *instance, Error *error) {
    json_t *player = instance->scene->def.player;
    size_t count = json_is_array(player) ? json_array_size(player) : player != NULL;
    for (size_t i = 0; i < count; i++) {
        json_t *keys = json_is_array(player) ? json_array_get(player, i) : player;
        if (!check_template(instance, keys, error))
            return json_is_array(player)
                       ? error_locate_item(error, player, i)
                       : error_locate(error, instance->scene->document.root, "player");
        if (json_object_get(keys, "count")) {
            error_set(error, ERROR_BAD_REQUEST,
                      "player: each player gets one mover, so it takes no count");
            return error_locate(error, keys, "count");
        }
    }
    return true;
}

static bool check_actions(const SceneInstance *instance, Error *error) {
    size_t index;
    json_t *action, *actions = instance->scene->def.actions;
    json_array_foreach (actions, index, action) {
        if (index == MAX_ACTIONS)
            error_set(error, ERROR_BAD_REQUEST, "actions: there are more than the limit of %d",
                      MAX_ACTIONS);
        else if (field_read(&(Field){.key = "actions", .type = &type_name}, action, (Name){0}, NULL,
                            error))
            continue;
        return error_locate_item(error, actions, index);
    }
    return true;
}

static bool add_geometry(SceneInstance *instance, GeometryKind kind, json_t *list, Error *error) {
    size_t index;
    json_t *keys;
    json_array_foreach (list, index, keys)
        if (!instance_put_geometry(instance, kind, 0, keys, error))
            return error_locate_item(error, list, index);
    return true;
}

static bool add_movers(SceneInstance *instance, Error *error) {
    size_t index;
    json_t *keys;
    json_array_foreach (instance->scene->def.movers, index, keys)
        if (!instance_spawn(instance, keys, error))
            return error_locate_item(error, instance->scene->def.movers, index);
    return true;
}

SceneInstance *instance_create(Scene *scene, uint32_t last_id) {
    const SceneDef *def = &scene->def;
    SceneInstance *instance = memory_zeroed(1, sizeof *instance);
    instance->scene = scene_retain(scene);
    instance->world = world_create(&def->world, (WorldOptions){0});
    instance->layers = (Layers)LAYERS_DEFAULT;
    instance->hides_movers = is_set(def->sight);
    instance->last_id = last_id;
    instance->mover_ids = json_object();
    for (int kind = 0; kind < GEOMETRY_KIND_COUNT; kind++)
        instance->geometry_ids[kind] = json_object();
    return instance;
}

LastIds instance_last_ids(const SceneInstance *instance) {
    return (LastIds){instance->last_id, world_last_geometry_id(instance->world)};
}

SceneInstance *instance_build(Scene *scene, uint32_t seed, LastIds last, Error *error) {
    const SceneDef *def = &scene->def;
    SceneInstance *instance = instance_create(scene, last.mover);
    instance->random = (Random){seed};
    instance->id_offset = last.mover;
    world_skip_geometry_ids(instance->world, last.geometry);

    // Walls come before the movers, which must be scattered clear of them. Zones come after, so
    // that a mover that starts in one causes no `enter` event.
    if (check_actions(instance, error) && check_kinds(instance, error) &&
        check_players(instance, error) &&
        add_geometry(instance, GEOMETRY_WALL, def->walls, error) && add_movers(instance, error) &&
        add_geometry(instance, GEOMETRY_ZONE, def->zones, error) &&
        add_geometry(instance, GEOMETRY_LINK, def->links, error)) {
        instance->id_offset = 0;
        return instance;
    }
    document_place_error(&scene->document, error);
    instance_destroy(instance);
    return NULL;
}

void instance_destroy(SceneInstance *instance) {
    if (!instance)
        return;
    list_each (mover, &instance->movers)
        if (mover->profile)
            instance_forget_mover(instance, mover);
    list_free(&instance->movers);
    json_decref(instance->mover_ids);
    for (int kind = 0; kind < GEOMETRY_KIND_COUNT; kind++)
        json_decref(instance->geometry_ids[kind]);
    shape_cache_free(&instance->shapes);
    world_destroy(instance->world);
    scene_release(instance->scene);
    free(instance);
}

size_t instance_memory(const SceneInstance *instance) {
    size_t bytes = world_memory(instance->world) + list_bytes(&instance->movers);
    const Profile *last = NULL;
    list_each (mover, &instance->movers) {
        if (mover->profile && mover->profile != last)
            bytes +=
                sizeof(Profile) + mover->profile->look->length + mover->profile->handling->length;
        last = mover->profile;
    }
    return bytes;
}

void instance_validate(const SceneInstance *instance) {
    world_validate(instance->world);
    uint32_t cursor = 0, last = 0;
    MoverState state;
    list_each (mover, &instance->movers) {
        assert(mover->id > last && mover->id <= instance->last_id);
        last = mover->id;
        if (!mover->profile)
            continue;
        bool is_in_world = world_next_mover(instance->world, &cursor, &state);
        assert(is_in_world && state.id == mover->id && mover->profile->references > 0);
    }
    bool world_has_more = world_next_mover(instance->world, &cursor, &state);
    assert(!world_has_more);

    const char *name;
    json_t *id;
    json_object_foreach (instance->mover_ids, name, id) {
        const Mover *mover = instance_mover(instance, (uint32_t)json_integer_value(id));
        assert(mover && strcmp(mover->profile->identity.name, name) == 0);
    }
}
