#include "client/view/scenery.h"

#include "base/text.h"
#include "proto/schema/command.h"

void scenery_free(Scenery *scenery) {
    list_each (wall, &scenery->walls)
        shape_free(&wall->shape);
    list_each (zone, &scenery->zones)
        shape_free(&zone->shape);
    list_free(&scenery->walls);
    list_free(&scenery->zones);
    list_free(&scenery->links);
    list_free(&scenery->zone_labels);
    scenery->longest_link = 0;
    json_decref(scenery->actions);
    scenery->actions = NULL;
}

// Keys that this release does not know are passed over. Returns false if a known one is bad.
static bool read_known(const Schema *schema, json_t *object, void *def) {
    const char *key;
    json_t *value;
    bool valid = true;
    json_object_foreach (object, key, value) {
        size_t offset = 0;
        const Field *field = schema_find(schema, key, &offset);
        valid &= !field || field_read(field, value, (char *)def + offset, &(Layers)LAYERS_DEFAULT,
                                      &(Error){0});
    }
    return valid;
}

static uint32_t id_at(json_t *object, const char *key) {
    return (uint32_t)json_integer_value(json_object_get(object, key));
}

static void read_settings(Scenery *scenery, json_t *page) {
    scenery->version = id_at(page, "geometry");
    scenery->size = box_nearest((Box){.high = {MAX_WORLD_SIZE, MAX_WORLD_SIZE}},
                                json_to_vec(json_object_get(page, "size")));
    scenery->open_edges = strcmp(json_text_at(page, "edges"), "open") == 0;
    scenery->takes_aim = json_is_true(json_object_get(page, "aim"));
    scenery->max_blow = json_number_at(page, "max_blow");
    scenery->follow = json_number_at(page, "follow");
    text_copy(scenery->about, sizeof scenery->about, json_text_at(page, "about"));
    json_decref(scenery->actions);
    scenery->actions = json_incref(json_object_get(page, "actions"));
    json_t *replay = json_object_get(page, "replay");
    scenery->is_replay = replay;
    scenery->first_tick = json_number_at(replay, "first");
    scenery->last_tick = json_number_at(replay, "last");
}

static void add_link(Scenery *scenery, const LinkDef *link) {
    list_push(&scenery->links, *link);
    if (is_set(link->length))
        scenery->longest_link = greater(scenery->longest_link, link->length);
}

void scenery_read(Scenery *scenery, json_t *page) {
    size_t index;
    json_t *item;
    bool is_later_page = scenery->walls.count || scenery->zones.count || scenery->links.count;
    uint32_t first_version = scenery->version;
    read_settings(scenery, page);
    // Changes are counted from the first page, since a later one may be of a newer version.
    scenery->version = is_later_page ? first_version : scenery->version;
    json_array_foreach (json_object_get(page, "walls"), index, item) {
        WallDef wall = WALL_DEFAULTS;
        if (!read_known(&wall_schema, item, &wall))
            shape_free(&wall.shape);
        wall.tag.id = id_at(item, "id");
        list_push(&scenery->walls, wall);
    }
    json_array_foreach (json_object_get(page, "zones"), index, item) {
        ZoneDef zone = ZONE_DEFAULTS;
        if (!read_known(&zone_schema, item, &zone))
            shape_free(&zone.shape);
        zone.tag.id = id_at(item, "id");
        list_push(&scenery->zones, zone);
        list_push(&scenery->zone_labels, shape_inner_point(&zone.shape));
    }
    json_array_foreach (json_object_get(page, "links"), index, item) {
        LinkSpec spec = {.link = LINK_DEFAULTS};
        if (!read_known(&link_schema, item, &spec))
            continue;
        spec.link.tag.id = id_at(item, "id");
        spec.link.a = spec.a.id;
        spec.link.b = id_at(item, "b");
        spec.link.anchor = json_to_vec(spec.b);
        add_link(scenery, &spec.link);
    }
}

typedef LIST(uint32_t) Ids;

static int by_id(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static Ids list_outdated(const Scenery *changed, json_t *removed) {
    Ids ids = {0};
    for (size_t i = 0; i < json_array_size(removed); i++)
        list_push(&ids, (uint32_t)json_integer_value(json_array_get(removed, i)));
    list_each (wall, &changed->walls)
        list_push(&ids, wall->tag.id);
    list_each (zone, &changed->zones)
        list_push(&ids, zone->tag.id);
    list_each (link, &changed->links)
        list_push(&ids, link->tag.id);
    list_sort(&ids, by_id);
    return ids;
}

void scenery_inherit(Scenery *scenery, const Scenery *old, json_t *removed) {
    Ids outdated = list_outdated(scenery, removed);
    list_each (wall, &old->walls) {
        if (list_find_id(&outdated, wall->tag.id))
            continue;
        list_push(&scenery->walls, *wall);
        scenery->walls.items[scenery->walls.count - 1].shape = shape_copy(&wall->shape);
    }
    list_each (zone, &old->zones) {
        if (list_find_id(&outdated, zone->tag.id))
            continue;
        list_push(&scenery->zones, *zone);
        scenery->zones.items[scenery->zones.count - 1].shape = shape_copy(&zone->shape);
        list_push(&scenery->zone_labels, old->zone_labels.items[zone - old->zones.items]);
    }
    list_each (link, &old->links)
        if (!list_find_id(&outdated, link->tag.id))
            add_link(scenery, link);
    list_free(&outdated);
}
