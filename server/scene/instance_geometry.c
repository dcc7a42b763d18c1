// An instance's walls, zones, links and medium.
#include "physics/image.h"
#include "server/scene/link_keys.h"

const char *const geometry_names[GEOMETRY_KIND_COUNT] = {"wall", "zone", "link"};

// The next one above an id.
static GeometryItem geometry_after(const SceneInstance *instance, GeometryKind kind, uint32_t id) {
    GeometryItem item = {.kind = kind};
    if (kind == GEOMETRY_WALL) {
        const WallDef *wall = world_wall_after(instance->world, id);
        item.wall = wall ? *wall : item.wall;
    } else if (kind == GEOMETRY_ZONE) {
        const ZoneDef *zone = world_zone_after(instance->world, id);
        item.zone = zone ? *zone : item.zone;
    } else {
        item.link = world_link_after(instance->world, id);
    }
    return item;
}

GeometryItem instance_any_geometry_after(const SceneInstance *instance, uint32_t after) {
    GeometryItem first = {0};
    for (GeometryKind kind = 0; kind < GEOMETRY_KIND_COUNT; kind++) {
        GeometryItem item = geometry_after(instance, kind, after);
        if (item.tag.id && (!first.tag.id || item.tag.id < first.tag.id))
            first = item;
    }
    return first;
}

static GeometryItem item_of(const SceneInstance *instance, GeometryKind kind, uint32_t id) {
    GeometryItem item = geometry_after(instance, kind, id ? id - 1 : 0);
    return item.tag.id == id ? item : (GeometryItem){0};
}

GeometryItem instance_geometry_with_id(const SceneInstance *instance, uint32_t id) {
    GeometryItem item = instance_any_geometry_after(instance, id - 1);
    return item.tag.id == id ? item : (GeometryItem){0};
}

// 0 if there is none.
static uint32_t id_named(const SceneInstance *instance, GeometryKind kind, const char *name) {
    return item_of(instance, kind, (uint32_t)json_number_at(instance->geometry_ids[kind], name))
        .tag.id;
}

json_t *instance_geometry_ref(const SceneInstance *instance, GeometryKind kind, uint32_t id) {
    Tag tag = item_of(instance, kind, id).tag;
    return *tag.name ? json_string(tag.name) : json_integer(id);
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
    uint32_t id =
        ref.id ? item_of(instance, kind, ref.id).tag.id : id_named(instance, kind, ref.name);
    if (!id)
        instance_refuse_geometry(kind, which, error);
    return id;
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
    uint32_t namesake = id_named(edit->instance, edit->kind, def->name);
    if (!namesake || namesake == def->id)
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
    EACH_LINK (link, instance->world)
        if (*link.tag.name)
            json_set_whole(ids, link.tag.name, link.tag.id);
}

uint32_t instance_put_geometry(SceneInstance *instance, GeometryKind kind, uint32_t id,
                               json_t *keys, Error *error) {
    Edit edit = {instance, kind, keys, instance->layers, .error = error};
    GeometryItem old = item_of(instance, kind, id);
    bool is_new = !old.tag.id;
    if (!within_limit(&edit, world_last_geometry_id(instance->world) + is_new, INT32_MAX, "ids"))
        return 0;
    id = kind == GEOMETRY_WALL   ? put_wall(&edit, is_new ? NULL : &old.wall)
         : kind == GEOMETRY_ZONE ? put_zone(&edit, is_new ? NULL : &old.zone)
                                 : put_link(&edit, is_new ? NULL : &old.link);
    if (!id)
        return 0;
    Tag tag = item_of(instance, kind, id).tag;
    instance->layers = edit.layers;
    json_object_del(instance->geometry_ids[kind], old.tag.name);
    if (*tag.name)
        json_set_whole(instance->geometry_ids[kind], tag.name, id);
    drop_stale_link_names(instance);
    return id;
}

void instance_remove_geometry(SceneInstance *instance, GeometryKind kind, uint32_t id) {
    static void (*const removers[])(World *, uint32_t) = {world_remove_wall, world_remove_zone,
                                                          world_remove_link};
    Tag tag = item_of(instance, kind, id).tag;
    json_object_del(instance->geometry_ids[kind], tag.name);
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

json_t *instance_describe_geometry(const SceneInstance *instance, const GeometryItem *item) {
    json_t *object = json_object();
    json_set_whole(object, "id", item->tag.id);
    if (item->kind == GEOMETRY_LINK)
        link_describe(&item->link, object);
    else
        schema_write(item->kind == GEOMETRY_WALL ? &wall_schema : &zone_schema, &item->tag,
                     &instance->layers, object);
    return object;
}
