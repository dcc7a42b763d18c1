// Builds a stage from its scene.
#include "server/scene/stage.h"

#include "physics/image.h"

static bool check_template(Stage *stage, json_t *keys, Fault *fault) {
    MoverDef def;
    return stage_read_mover(stage, keys, &def, &stage->layers, fault);
}

static bool check_kinds(Stage *stage, Fault *fault) {
    const char *name;
    json_t *keys, *kinds = stage->scene->def.kinds;
    json_object_foreach (kinds, name, keys) {
        if (strlen(name) > MAX_NAME_BYTES)
            fault_set(fault, FAULT_BAD_REQUEST,
                      "a kind's name is longer than the limit of %d bytes", MAX_NAME_BYTES);
        else if (json_object_get(keys, "kind"))
            fault_set(fault, FAULT_BAD_REQUEST, "the kind \"%s\" cannot have a kind of its own",
                      name);
        else if (check_template(stage, keys, fault))
            continue;
        return fault_locate(fault, kinds, name);
    }
    return true;
}

static bool check_players(Stage *stage, Fault *fault) {
    json_t *player = stage->scene->def.player;
    size_t count = json_is_array(player) ? json_array_size(player) : player != NULL;
    for (size_t i = 0; i < count; i++) {
        json_t *keys = json_is_array(player) ? json_array_get(player, i) : player;
        if (!check_template(stage, keys, fault))
            return json_is_array(player)
                       ? fault_locate_item(fault, player, i)
                       : fault_locate(fault, stage->scene->document.root, "player");
        if (json_object_get(keys, "count")) {
            fault_set(fault, FAULT_BAD_REQUEST,
                      "player: each player gets one mover, so it takes no count");
            return fault_locate(fault, keys, "count");
        }
    }
    return true;
}

static bool check_actions(const Stage *stage, Fault *fault) {
    size_t index;
    json_t *action, *actions = stage->scene->def.actions;
    json_array_foreach (actions, index, action) {
        if (index == MAX_ACTIONS)
            fault_set(fault, FAULT_BAD_REQUEST, "actions: there are more than the limit of %d",
                      MAX_ACTIONS);
        else if (field_read(&(Field){.key = "actions", .type = &type_name}, action, (Name){0}, NULL,
                            fault))
            continue;
        return fault_locate_item(fault, actions, index);
    }
    return true;
}

static bool add_geometry(Stage *stage, GeometryKind kind, json_t *list, Fault *fault) {
    size_t index;
    json_t *keys;
    json_array_foreach (list, index, keys)
        if (!stage_put_geometry(stage, kind, 0, keys, fault))
            return fault_locate_item(fault, list, index);
    return true;
}

static bool add_movers(Stage *stage, Fault *fault) {
    size_t index;
    json_t *keys;
    json_array_foreach (stage->scene->def.movers, index, keys)
        if (!stage_spawn(stage, keys, fault))
            return fault_locate_item(fault, stage->scene->def.movers, index);
    return true;
}

Stage *stage_create(Scene *scene, uint32_t last_id) {
    const SceneDef *def = &scene->def;
    Stage *stage = memory_zeroed(1, sizeof *stage);
    stage->scene = scene_retain(scene);
    stage->world = world_create(&def->world, (WorldOptions){0});
    stage->layers = (Layers)LAYERS_DEFAULT;
    stage->random = (Random){def->seed};
    stage->last_id = last_id;
    stage->mover_ids = json_object();
    for (int kind = 0; kind < GEOMETRY_KIND_COUNT; kind++)
        stage->geometry_ids[kind] = json_object();
    return stage;
}

LastIds stage_last_ids(const Stage *stage) {
    return (LastIds){stage->last_id, world_last_geometry_id(stage->world)};
}

Stage *stage_build(Scene *scene, LastIds last, Fault *fault) {
    const SceneDef *def = &scene->def;
    Stage *stage = stage_create(scene, last.mover);
    stage->id_offset = last.mover;
    world_skip_geometry_ids(stage->world, last.geometry);

    // Walls come before the movers that must be scattered clear of them. Zones come after, so that
    // starting in one is no entry.
    if (check_kinds(stage, fault) && check_players(stage, fault) && check_actions(stage, fault) &&
        add_geometry(stage, GEOMETRY_WALL, def->walls, fault) && add_movers(stage, fault) &&
        add_geometry(stage, GEOMETRY_ZONE, def->zones, fault) &&
        add_geometry(stage, GEOMETRY_LINK, def->links, fault)) {
        stage->id_offset = 0;
        return stage;
    }
    document_place_fault(&scene->document, fault);
    stage_destroy(stage);
    return NULL;
}

void stage_destroy(Stage *stage) {
    if (!stage)
        return;
    list_each (mover, &stage->movers)
        if (mover->profile)
            stage_forget(stage, mover);
    list_free(&stage->movers);
    json_decref(stage->mover_ids);
    for (int kind = 0; kind < GEOMETRY_KIND_COUNT; kind++)
        json_decref(stage->geometry_ids[kind]);
    world_destroy(stage->world);
    scene_release(stage->scene);
    free(stage);
}
