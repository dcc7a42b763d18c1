#include "server/scene/stage_image.h"

#include "physics/image.h"

void scene_write(const Scene *scene, bool with_rules, Buffer *out) {
    const char *slash = strrchr(scene->path, '/'),
               *path = slash && !with_rules ? slash + 1 : scene->path;
    buffer_add_sized(out, path, strlen(path));
    buffer_add_sized(out, scene->text.items, scene->text.count);
    buffer_add_sized(out, scene->rules.items, with_rules ? scene->rules.count : 0);
}

Scene *scene_read(Reader *in) {
    char path[PATH_BYTES] = "";
    Reader name = read_sized(in), text = read_sized(in), rules = read_sized(in);
    if (in->failed || reader_left(&name) >= sizeof path)
        return NULL;
    memcpy(path, name.at, reader_left(&name));
    return scene_restore(path, (const char *)text.at, reader_left(&text), rules, &(Fault){0});
}

Stage *stage_copy(const Stage *stage) {
    Stage *copy = memory_zeroed(1, sizeof *copy);
    *copy = (Stage){.scene = scene_retain(stage->scene),
                    .world = world_copy(stage->world),
                    .layers = stage->layers,
                    .random = stage->random,
                    .last_id = stage->last_id};
    list_reserve(&copy->movers, stage->movers.count);
    list_each (mover, &stage->movers) {
        if (mover->profile) {
            mover->profile->references++;
            list_push(&copy->movers, *mover);
        }
    }
    return copy;
}

void stage_write_geometry(const Stage *stage, Buffer *out) {
    buffer_add_varint(out, stage->layers.count);
    for (uint32_t i = 0; i < stage->layers.count; i++)
        buffer_add_sized_text(out, stage->layers.names[i]);
    json_t *keys = json_object();
    vocabulary_write(&medium_vocabulary, &world_def(stage->world)->medium, NULL, keys);
    json_write_sized(out, keys);
    json_decref(keys);
    GeometryKind kind = GEOMETRY_WALL;
    for (const Tag *tag = stage_any_geometry_after(stage, 0, &kind); tag;
         tag = stage_any_geometry_after(stage, tag->id, &kind)) {
        keys = stage_describe_geometry(stage, kind, tag);
        json_object_del(keys, "id");
        buffer_add_varint(out, tag->id);
        buffer_add_byte(out, (uint8_t)kind);
        json_write_sized(out, keys);
        json_decref(keys);
    }
    buffer_add_varint(out, 0);
    buffer_add_varint(out, world_last_geometry_id(stage->world));
}

bool stage_read_geometry(Stage *stage, Reader *in) {
    Fault fault;
    uint32_t layers = read_varint32(in);
    if (!layers || layers > MAX_LAYERS)
        return false;
    for (stage->layers.count = 0; stage->layers.count < layers;)
        read_sized_text(in, stage->layers.names[stage->layers.count++], sizeof(Name));
    // A key that is unset is not stored, and must not come back from the scene.
    world_set_medium(stage->world, &(Medium)MEDIUM_STILL);
    json_t *keys = json_read_sized(in);
    bool valid = keys && stage_set_medium(stage, keys, &fault);
    json_decref(keys);
    for (uint32_t id; valid && (id = read_varint32(in)); json_decref(keys)) {
        uint8_t kind = read_byte(in);
        keys = json_read_sized(in);
        valid = keys && kind < GEOMETRY_KIND_COUNT && id > world_last_geometry_id(stage->world) &&
                id <= INT32_MAX;
        world_skip_geometry_ids(stage->world, id - 1);
        valid = valid && stage_put_geometry(stage, (GeometryKind)kind, 0, keys, &fault);
    }
    uint32_t last = read_varint32(in);
    valid &= last >= world_last_geometry_id(stage->world) && last <= INT32_MAX;
    world_skip_geometry_ids(stage->world, last);
    return valid && !in->failed;
}

// The lowest bit says whether a profile follows, or that of the mover before serves again.
static void write_profiles(const Stage *stage, Buffer *out) {
    const Profile *last = NULL;
    list_each (mover, &stage->movers) {
        const Profile *profile = mover->profile;
        if (!profile)
            continue;
        buffer_add_varint(out, (uint64_t)mover->jumps << 1 | (profile != last));
        if (profile != last) {
            buffer_add_sized(out, profile->look->text, profile->look->length);
            buffer_add_double(out, profile->identity.max_force);
        }
        last = profile;
    }
}

static bool read_profiles(Stage *stage, Reader *in) {
    MoverState state;
    Reader look = {0};
    double max_force = UNSET;
    for (uint32_t cursor = 0; !in->failed && world_next_mover(stage->world, &cursor, &state);) {
        uint64_t head = read_varint(in);
        if (head & 1) {
            look = read_sized(in);
            max_force = read_double(in);
        }
        list_push(&stage->movers, (Mover){state.id, (uint32_t)(head >> 1), NULL});
        Mover *mover = &stage->movers.items[stage->movers.count - 1];
        in->failed |=
            max_force < 0 || max_force > MAX_FORCE || state.id > stage->last_id ||
            !stage_dress_as(stage, mover, (const char *)look.at, reader_left(&look), max_force);
    }
    return !in->failed;
}

void stage_write(const Stage *stage, Buffer *out) {
    buffer_add_varint(out, stage->last_id);
    buffer_add_word64(out, stage->random.state);
    world_write_movers(stage->world, out);
    write_profiles(stage, out);
    stage_write_geometry(stage, out);
    buffer_add_varint(out, ENGINE_VERSION);
    world_write_engine(stage->world, out);
}

Stage *stage_read(Scene *scene, Reader *in, uint32_t *engine) {
    Stage *stage = stage_create(scene, read_varint32(in));
    stage->random.state = read_word64(in);
    if (stage->last_id <= INT32_MAX && world_read_movers(stage->world, in) &&
        read_profiles(stage, in) && stage_read_geometry(stage, in) &&
        ((*engine = read_varint32(in)) != ENGINE_VERSION || world_read_engine(stage->world, in)) &&
        !in->failed)
        return stage;
    stage_destroy(stage);
    return NULL;
}

Stage *stage_clone(const Stage *stage) {
    Buffer bytes = {0};
    stage_write(stage, &bytes);
    Reader in = reader_of(bytes.items, bytes.count);
    Stage *clone = stage_read(stage->scene, &in, &(uint32_t){0});
    list_free(&bytes);
    return clone;
}
