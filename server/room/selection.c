// Picking movers by their kind, their owner and the zone that they are in.
#include "server/room/roster.h"
#include "server/scene/kinds.h"

// The rules may take a kind from a player's message, and nothing else limits a warning.
enum { MAX_KINDS_WARNED_OF = 16 };

typedef struct {
    Name kind;
    json_t *zone;
    Ref owner;
} Selection;

static const Field fields[] = {
    {"kind", &type_text, offsetof(Selection, kind), .max = MAX_NAME_BYTES},
    {"zone", &type_any, .offset = offsetof(Selection, zone)},
    {"owner", &type_ref, .offset = offsetof(Selection, owner)},
};

static const Schema schema = {"a choice of movers", {FIELD_GROUP_AT(fields, 0)}};

static bool list_in_zone(SceneInstance *instance, json_t *zone, IndexList *ids, Error *error) {
    uint32_t id = instance_find_geometry(instance, GEOMETRY_ZONE, zone, error), after = 0;
    if (!id)
        return false;
    const Shape *shape = &world_zone_after(instance->world, id - 1)->shape;
    do
        after = world_movers_inside(instance->world, shape, false,
                                    &(QueryFilter){.hits = UINT32_MAX}, after, UINT32_MAX, ids);
    while (after);
    return true;
}

// Levels may share their rules, which then ask in each for the kinds of all.
static bool any_level_has_kind(const Scene *scene, const char *kind) {
    list_each (level, &scene->levels)
        if (json_object_get((*level)->def.kinds, kind))
            return true;
    return json_object_get(scene->def.kinds, kind);
}

// It is no error, since rules that serve several scenes may ask for a kind that one lacks.
static void warn_of_unknown_kind(Room *room, const char *kind) {
    if (any_level_has_kind(room->scene, kind) || json_object_get(room->unknown_kinds, kind) ||
        json_object_size(room->unknown_kinds) == MAX_KINDS_WARNED_OF)
        return;
    json_object_set_new(room->unknown_kinds, kind, json_true());
    const Scene *level = room->instance->scene;
    Error error;
    kinds_refuse(level->def.kinds, kind, &error);
    room_log(room, LOG_WARNING, "%s: movers: %s", level->path, error.message);
}

bool room_select_movers(Room *room, json_t *filter, IndexList *ids, Error *error) {
    Selection wanted = {0};
    bool is_empty_table = json_is_array(filter) && !json_array_size(filter);
    if (!is_empty_table && !schema_read(&schema, filter, &wanted, NULL, error))
        return false;
    const Player *named = *wanted.owner.name ? roster_find(room, &wanted.owner, error) : NULL;
    IndexList inside = {0};
    if ((*wanted.owner.name && !named) ||
        (wanted.zone && !list_in_zone(room->instance, wanted.zone, &inside, error)))
        return false;
    if (*wanted.kind)
        warn_of_unknown_kind(room, wanted.kind);
    uint32_t owner = named ? named->id : wanted.owner.id;
    list_each (mover, &room->instance->movers) {
        const Identity *identity = mover->profile ? &mover->profile->identity : NULL;
        if (identity && (!*wanted.kind || strcmp(identity->kind, wanted.kind) == 0) &&
            (!owner || identity->owner == owner) &&
            (!wanted.zone || list_find_id(&inside, mover->id)))
            list_push(ids, mover->id);
    }
    list_free(&inside);
    return true;
}
