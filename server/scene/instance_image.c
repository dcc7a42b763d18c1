#include "server/scene/instance_image.h"

#include "physics/image.h"

static void write_file(const Scene *scene, bool with_rules, Buffer *out) {
    const char *slash = strrchr(scene->path, '/'),
               *path = slash && !with_rules ? slash + 1 : scene->path;
    buffer_add_sized(out, path, strlen(path));
    buffer_add_sized(out, scene->text.items, scene->text.count);
    bool has_own = with_rules && *scene->def.rules;
    buffer_add_sized(out, scene->rules.items, has_own ? scene->rules.count : 0);
    buffer_add_sized(out, scene->modules.items, has_own ? scene->modules.count : 0);
}

void scene_write(const Scene *scene, bool with_rules, Buffer *out) {
    write_file(scene, with_rules, out);
    buffer_add_varint(out, scene->levels.count);
    list_each (level, &scene->levels)
        write_file(*level, with_rules, out);
}

static Scene *read_file(Reader *in, uint32_t format) {
    char path[PATH_BYTES] = "";
    Reader name = read_sized(in), text = read_sized(in), rules = read_sized(in),
           modules = format >= 3 ? read_sized(in) : (Reader){0};
    if (in->failed || reader_left(&name) >= sizeof path)
        return NULL;
    memcpy(path, name.at, reader_left(&name));
    return scene_restore(path, (const char *)text.at, reader_left(&text),
                         (StoredRules){rules, modules}, &(Error){0});
}

Scene *scene_read(Reader *in, uint32_t format) {
    Scene *scene = read_file(in, format);
    for (uint32_t left = format >= 3 ? read_varint32(in) : 0; scene && left; left--) {
        Scene *level = left <= MAX_LEVELS ? read_file(in, format) : NULL;
        if (!level) {
            scene_release(scene);
            return NULL;
        }
        scene_add_level(scene, level);
    }
    return scene;
}

SceneInstance *instance_copy(const SceneInstance *instance) {
    SceneInstance *copy = memory_zeroed(1, sizeof *copy);
    *copy = (SceneInstance){.scene = scene_retain(instance->scene),
                            .world = world_copy(instance->world),
                            .layers = instance->layers,
                            .random = instance->random,
                            .last_id = instance->last_id};
    list_reserve(&copy->movers, instance->movers.count);
    list_each (mover, &instance->movers) {
        if (mover->profile) {
            mover->profile->references++;
            list_push(&copy->movers, *mover);
        }
    }
    return copy;
}

static void write_layers_and_medium(const SceneInstance *instance, Buffer *out) {
    buffer_add_varint(out, instance->layers.count);
    for (uint32_t i = 0; i < instance->layers.count; i++)
        buffer_add_sized_text(out, instance->layers.names[i]);
    json_t *keys = json_object();
    schema_write(&medium_schema, &world_def(instance->world)->medium, NULL, keys);
    json_write_sized(out, keys);
    json_decref(keys);
}

static void write_item(const SceneInstance *instance, const GeometryItem *item, Buffer *out) {
    json_t *keys = instance_describe_geometry(instance, item);
    json_object_del(keys, "id");
    buffer_add_varint(out, item->tag.id);
    buffer_add_byte(out, (uint8_t)item->kind);
    json_write_sized(out, keys);
    json_decref(keys);
}

void instance_write_geometry(const SceneInstance *instance, Buffer *out) {
    write_layers_and_medium(instance, out);
    for (GeometryItem item = instance_any_geometry_after(instance, 0); item.tag.id;
         item = instance_any_geometry_after(instance, item.tag.id))
        write_item(instance, &item, out);
    buffer_add_varint(out, 0);
    buffer_add_varint(out, world_last_geometry_id(instance->world));
}

void instance_write_geometry_changes(const SceneInstance *instance, const IndexList *ids,
                                     Buffer *out) {
    write_layers_and_medium(instance, out);
    list_each (id, ids) {
        GeometryItem item = instance_geometry_with_id(instance, *id);
        if (item.tag.id) {
            write_item(instance, &item, out);
        } else {
            buffer_add_varint(out, *id);
            buffer_add(out, (const uint8_t[]){GEOMETRY_REMOVED, 0}, 2);
        }
    }
    buffer_add_varint(out, 0);
    buffer_add_varint(out, world_last_geometry_id(instance->world));
}

bool instance_read_geometry(SceneInstance *instance, Reader *in) {
    Error error;
    uint32_t layers = read_varint32(in);
    if (!layers || layers > MAX_LAYERS)
        return false;
    for (instance->layers.count = 0; instance->layers.count < layers;)
        read_sized_text(in, instance->layers.names[instance->layers.count++], sizeof(Name));
    // A key that is unset is not stored, and must not come back from the scene.
    world_set_medium(instance->world, &(Medium)MEDIUM_STILL);
    json_t *keys = json_read_sized(in);
    bool valid = keys && instance_set_medium(instance, keys, &error);
    json_decref(keys);
    for (uint32_t id; valid && (id = read_varint32(in)); json_decref(keys)) {
        uint8_t kind = read_byte(in);
        keys = json_read_sized(in);
        valid = keys && kind < GEOMETRY_KIND_COUNT &&
                id > world_last_geometry_id(instance->world) && id <= INT32_MAX;
        world_skip_geometry_ids(instance->world, id - 1);
        valid = valid && instance_put_geometry(instance, (GeometryKind)kind, 0, keys, &error);
    }
    uint32_t last = read_varint32(in);
    valid &= last >= world_last_geometry_id(instance->world) && last <= INT32_MAX;
    world_skip_geometry_ids(instance->world, last);
    return valid && !in->failed;
}

// The lowest bit says whether a profile follows, or that of the mover before serves again.
static void write_profiles(const SceneInstance *instance, Buffer *out) {
    const Profile *last = NULL;
    list_each (mover, &instance->movers) {
        const Profile *profile = mover->profile;
        if (!profile)
            continue;
        buffer_add_varint(out, (uint64_t)mover->teleports << 1 | (profile != last));
        if (profile != last) {
            buffer_add_sized(out, profile->look->text, profile->look->length);
            buffer_add_double(out, profile->identity.max_force);
            buffer_add_sized(out, profile->handling->text, profile->handling->length);
        }
        last = profile;
    }
}

static bool read_profiles(SceneInstance *instance, Reader *in, uint32_t format) {
    MoverState state;
    StoredProfile stored = {.max_force = UNSET};
    for (uint32_t cursor = 0; !in->failed && world_next_mover(instance->world, &cursor, &state);) {
        uint64_t head = read_varint(in);
        if (head & 1) {
            stored.look = read_sized(in);
            stored.max_force = read_double(in);
            stored.handling = format >= 2 ? read_sized(in) : (Reader){0};
        }
        list_push(&instance->movers, (Mover){state.id, .teleports = (uint16_t)(head >> 1)});
        Mover *mover = &instance->movers.items[instance->movers.count - 1];
        in->failed |= stored.max_force < 0 || stored.max_force > MAX_FORCE ||
                      state.id > instance->last_id ||
                      !instance_set_profile(instance, mover, &stored);
    }
    return !in->failed;
}

void instance_write(const SceneInstance *instance, Buffer *out) {
    buffer_add_varint(out, instance->last_id);
    buffer_add_word64(out, instance->random.state);
    world_write_movers(instance->world, out);
    world_write_shapes(instance->world, out);
    write_profiles(instance, out);
    instance_write_geometry(instance, out);
    buffer_add_varint(out, ENGINE_VERSION);
    world_write_engine(instance->world, out);
}

SceneInstance *instance_read(Scene *scene, Reader *in, uint32_t format, uint32_t *engine) {
    SceneInstance *instance = instance_create(scene, read_varint32(in));
    instance->random.state = read_word64(in);
    if (instance->last_id <= INT32_MAX && world_read_movers(instance->world, in) &&
        (format < 2 || world_read_shapes(instance->world, in)) &&
        read_profiles(instance, in, format) && instance_read_geometry(instance, in) &&
        ((*engine = read_varint32(in)) != ENGINE_VERSION ||
         world_read_engine(instance->world, in)) &&
        !in->failed)
        return instance;
    instance_destroy(instance);
    return NULL;
}

SceneInstance *instance_clone(const SceneInstance *instance) {
    Buffer bytes = {0};
    instance_write(instance, &bytes);
    Reader in = reader_of(bytes.items, bytes.count);
    SceneInstance *clone = instance_read(instance->scene, &in, UINT32_MAX, &(uint32_t){0});
    list_free(&bytes);
    return clone;
}
