// An instance's walls, zones, links and medium.
#include "physics/image.h"
#include "server/scene/link_keys.h"

const char *const geometry_names[GEOMETRY_KIND_COUNT] = {"wall", "zone", "link"};

// The next one above an id, or NULL.
static const Tag *geometry_after(const SceneInstance *instance, GeometryKind kind, uint32_t id) {
    // Each definition starts with its tag.
    switch (kind) {
    case GEOMETRY_WALL: return (const Tag *)world_wall_after(instance->world, id);
    case GEOMETRY_ZONE: return (const Tag *)world_zone_after(instance->world, id);
    default: return (const Tag *)world_link_after(instance->world, id);
    }
}

const Tag *instance_any_geometry_after(const SceneInstance *instance, uint32_t after,
                                       GeometryKind *kind) {
    const Tag *first = NULL;
    for (GeometryKind candidate = 0; candidate < GEOMETRY_KIND_COUNT; candidate++) {
        const Tag *tag = geometry_after(instance, candidate, after);
        if (tag && (!first || tag->id < first->id)) {
            first = tag;
            *kind = candidate;
        }
    }
    return first;
}

static const Tag *tag_of(const SceneInstance *instance, GeometryKind kind, uint32_t id) {
    const Tag *tag = id ? geometry_after(instance, kind, id - 1) : NULL;
    return tag && tag->id == id ? tag : NULL;
}

const Tag *instance_geometry_with_id(const SceneInstance *instance, uint32_t id,
                                     GeometryKind *kind) {
    const Tag *tag = instance_any_geometry_after(instance, id - 1, kind);
    return tag && tag->id == id ? tag : NULL;
}

static const Tag *tag_named(const SceneInstance *instance, GeometryKind kind, const char *name) {
    return tag_of(instance, kind, (uint32_t)json_number_at(instance->geometry_ids[kind], name));
}

json_t *instance_geometry_ref(const SceneInstance *instance, GeometryKind kind, uint32_t id) {
    const Tag *tag = tag_of(instance, kind, id);
    return tag && *tag->name ? json_string(tag->name) : json_integer(id);
}

bool instance_refuse_geometry(GeometryKind kind, json_t *which, Error *error) {
    char text[80];
    return fail(error, ERROR_NOT_FOUND, "there is no %s %s", geometry_names[kind],
                json_describe(which, text, sizeof text));
}

uint32_t instance_find_geometry(SceneInstance *instance, GeometryKind kind, json_t *which,
                                Error *error) {
    Ref ref;
    if (!field_read(&(Field){.key = geometry_names[kind], .type = &type_ref}, which, &ref, NULL,
                    error))
        return 0;
    const Tag *tag = ref.id ? tag_of(instance, kind, ref.id) : tag_named(instance, kind, ref.name);
    if (!tag)
        instance_refuse_geometry(kind, which, error);
    return tag ? tag->id : 0;
}

// An edit of a wall, a zone or a link, while its keys are being checked.
typedef struct {
    SceneInstance *instance;
    GeometryKind kind;
    json_t *keys;
    Layers layers;
    Error *error;
    KeyChain chain;
} Edit;

static bool read_keys(Edit *edit, const Schema *schema, Tag *def) {
    if (!kinds_resolve(edit->instance->scene, edit->keys, &edit->chain, edit->error) ||
        !shape_is_given_once(edit->keys, edit->error) ||
        !chain_read(&edit->chain, schema, def, &edit->layers, edit->error))
        return false;
    const Tag *namesake = tag_named(edit->instance, edit->kind, def->name);
    if (!namesake || namesake->id == def->id)
        return true;
    error_set(edit->error, ERROR_BAD_REQUEST, "name: there is a %s named \"%s\" already",
              geometry_names[edit->kind], def->name);
    return error_locate(edit->error, edit->keys, "name");
}

static bool within_limit(Edit *edit, uint32_t count, uint32_t limit, const char *what) {
    if (count <= limit)
        return true;
    return fail(edit->error, ERROR_FULL, "that would pass the limit of %u %s in a room", limit,
                what);
}

static bool has_shape(Edit *edit, const Shape *shape) {
    if (shape->kind == SHAPE_NONE)
        return fail(edit->error, ERROR_BAD_REQUEST, "a %s needs one of box, circle and points",
                    geometry_names[edit->kind]);
    if (edit->kind == GEOMETRY_ZONE && shape->kind == SHAPE_POINTS && shape->point_count < 3)
        return fail(edit->error, ERROR_BAD_REQUEST, "points: a zone needs three or more");
    return true;
}

static uint32_t put_wall(Edit *edit, const WallDef *old) {
    World *world = edit->instance->world;
    WallDef def = old ? *old : (WallDef)WALL_DEFAULTS;
    uint32_t others = world_geometry(world).wall_segments - shape_side_count(&def.shape, false);
    def.shape = shape_copy(&def.shape);
    bool valid = read_keys(edit, &wall_schema, &def.tag) && has_shape(edit, &def.shape) &&
                 within_limit(edit, others + shape_side_count(&def.shape, false), MAX_WALL_SEGMENTS,
                              "wall segments");
    uint32_t id = valid ? world_put_wall(world, &def) : 0;
    shape_free(&def.shape);
    return id;
}

static uint32_t put_zone(Edit *edit, const ZoneDef *old) {
    World *world = edit->instance->world;
    ZoneDef def = old ? *old : (ZoneDef)ZONE_DEFAULTS;
    uint32_t others = world_geometry(world).zone_segments - shape_side_count(&def.shape, true);
    def.shape = shape_copy(&def.shape);
    bool valid = read_keys(edit, &zone_schema, &def.tag) && has_shape(edit, &def.shape) &&
                 within_limit(edit, world_geometry(world).zones + !old, MAX_ZONES, "zones") &&
                 within_limit(edit, others + shape_side_count(&def.shape, true), MAX_ZONE_SEGMENTS,
                              "sides of zones");
    uint32_t id = valid ? world_put_zone(world, &def) : 0;
    shape_free(&def.shape);
    return id;
}

static uint32_t put_link(Edit *edit, const LinkDef *old) {
    LinkSpec spec = LINK_SPEC_DEFAULTS;
    spec.link = old ? *old : spec.link;
    bool valid =
        read_keys(edit, &link_schema, &spec.link.tag) &&
        link_resolve(edit->instance, &edit->chain, old, &spec, edit->error) &&
        within_limit(edit, world_geometry(edit->instance->world).links + !old, MAX_LINKS, "links");
    return valid ? world_put_link(edit->instance->world, &spec.link) : 0;
}

// A link goes with its mover and leaves its name behind.
static void drop_stale_link_names(SceneInstance *instance) {
    json_t *ids = instance->geometry_ids[GEOMETRY_LINK];
    if (json_object_size(ids) <= 2 * (size_t)world_geometry(instance->world).links)
        return;
    json_object_clear(ids);
    for (const Tag *tag = geometry_after(instance, GEOMETRY_LINK, 0); tag;
         tag = geometry_after(instance, GEOMETRY_LINK, tag->id))
        if (*tag->name)
            json_set_whole(ids, tag->name, tag->id);
}

uint32_t instance_put_geometry(SceneInstance *instance, GeometryKind kind, uint32_t id,
                               json_t *keys, Error *error) {
    Edit edit = {instance, kind, keys, instance->layers, .error = error};
    const Tag *old = tag_of(instance, kind, id);
    Tag before = old ? *old : (Tag){0};
    if (!within_limit(&edit, world_last_geometry_id(instance->world) + !old, INT32_MAX, "ids"))
        return 0;
    id = kind == GEOMETRY_WALL   ? put_wall(&edit, (const WallDef *)old)
         : kind == GEOMETRY_ZONE ? put_zone(&edit, (const ZoneDef *)old)
                                 : put_link(&edit, (const LinkDef *)old);
    const Tag *tag = tag_of(instance, kind, id);
    if (!tag)
        return 0;
    instance->layers = edit.layers;
    json_object_del(instance->geometry_ids[kind], before.name);
    if (*tag->name)
        json_set_whole(instance->geometry_ids[kind], tag->name, id);
    drop_stale_link_names(instance);
    return id;
}

void instance_remove_geometry(SceneInstance *instance, GeometryKind kind, uint32_t id) {
    static void (*const removers[])(World *, uint32_t) = {world_remove_wall, world_remove_zone,
                                                          world_remove_link};
    json_object_del(instance->geometry_ids[kind], geometry_after(instance, kind, id - 1)->name);
    removers[kind](instance->world, id);
}

bool instance_set_medium(SceneInstance *instance, json_t *keys, Error *error) {
    const char *key;
    json_t *value;
    json_object_foreach (keys, key, value)
        if (schema_find(&scene_schema, key, &(size_t){0}) &&
            !schema_find(&medium_schema, key, &(size_t){0}))
            return fail(error, ERROR_BAD_REQUEST, "%s can be given only in the scene file", key);
    Medium medium = world_def(instance->world)->medium;
    if (!schema_read(&medium_schema, keys, &medium, NULL, error))
        return false;
    world_set_medium(instance->world, &medium);
    return true;
}

json_t *instance_describe_geometry(const SceneInstance *instance, GeometryKind kind,
                                   const Tag *tag) {
    json_t *object = json_object();
    json_set_whole(object, "id", tag->id);
    if (kind == GEOMETRY_LINK)
        link_describe((const LinkDef *)tag, object);
    else
        schema_write(kind == GEOMETRY_WALL ? &wall_schema : &zone_schema, tag, &instance->layers,
                     object);
    return object;
}
