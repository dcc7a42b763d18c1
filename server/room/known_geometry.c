#include "server/room/known_geometry.h"

#include <xxhash.h>

#include "server/room/roster.h"

enum { MAX_REMEMBERED_CHANGES = 1024 };

typedef struct {
    uint32_t version, id;
} GeometryChange;

struct KnownGeometry {
    uint32_t version;
    uint32_t oldest;              // the version since which `changes` is whole
    LIST(GeometryChange) changes; // oldest first

    // The room, as it was when this was last brought up to date
    uint64_t movers_version;
    uint32_t room_version, last_id;
    Medium medium;
    IndexList shown, hidden; // links
};

static void sort_links(const Vision *vision, IndexList *shown, IndexList *hidden) {
    EACH_LINK (link, vision->room->instance->world) {
        IndexList *list = vision_knows_link(vision, &link) ? shown : hidden;
        list_push(list, link.tag.id);
    }
}

// Appends those of `ids` that `others` lacks.
static void add_missing(const IndexList *ids, const IndexList *others, IndexList *missing) {
    list_each (id, ids)
        if (!list_find_id(others, *id))
            list_push(missing, *id);
}

// Of the room's own changes, the client hears of those to what it knew or now knows.
static void drop_unknown(const Room *room, const KnownGeometry *before, const IndexList *hidden,
                         IndexList *ids) {
    uint32_t kept = 0;
    list_each (id, ids)
        if (instance_geometry_with_id(room->instance, *id).tag.id
                ? !list_find_id(hidden, *id)
                : *id <= before->last_id && !list_find_id(&before->hidden, *id))
            ids->items[kept++] = *id;
    ids->count = kept;
}

// With no `ids`, the client must fetch it all again.
static void add_version(KnownGeometry *known, const IndexList *ids) {
    known->version++;
    bool fits = ids && ids->count <= MAX_REMEMBERED_CHANGES;
    if (!fits || known->changes.count + ids->count > MAX_REMEMBERED_CHANGES) {
        known->changes.count = 0;
        known->oldest = known->version - fits;
    }
    for (uint32_t i = 0; fits && i < ids->count; i++)
        list_push(&known->changes, (GeometryChange){known->version, ids->items[i]});
}

static void update(const Vision *vision, KnownGeometry *known) {
    const Room *room = vision->room;
    const World *world = room->instance->world;
    IndexList shown = {0}, hidden = {0}, ids = {0};
    sort_links(vision, &shown, &hidden);
    bool are_remembered =
        known->movers_version && room_geometry_changes(room, known->room_version, &ids);
    drop_unknown(room, known, &hidden, &ids);
    add_missing(&shown, &known->shown, &ids);
    add_missing(&known->shown, &shown, &ids);
    // Its members are all doubles, and UNSET must equal itself.
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    bool is_same_medium = memcmp(&known->medium, &world_def(world)->medium, sizeof(Medium)) == 0;
    if (!are_remembered || ids.count || !is_same_medium)
        add_version(known, are_remembered ? &ids : NULL);
    list_free(&ids);
    list_free(&known->shown);
    list_free(&known->hidden);
    known->shown = shown;
    known->hidden = hidden;
    known->movers_version = room->movers_version;
    known->room_version = room_geometry_version(room);
    known->last_id = instance_last_ids(room->instance).geometry;
    known->medium = world_def(world)->medium;
}

// The client may hold a version from an earlier seat or run, or the room's own. So the first is far
// from those, and it says nothing of how often the room's geometry has changed.
static uint32_t first_version(const Room *room, const Player *player) {
    const uint32_t facts[] = {room->epoch, player->id};
    return 1U << 30 | (uint32_t)XXH3_64bits(facts, sizeof facts) >> 3;
}

uint32_t known_geometry_version(const Vision *vision) {
    Player *player = vision->player;
    if (vision->sees_all)
        return room_geometry_version(vision->room);
    if (!player)
        return 0;
    if (!player->geometry) {
        player->geometry = memory_zeroed(1, sizeof *player->geometry);
        player->geometry->version = first_version(vision->room, player);
    }
    if (player->geometry->movers_version != vision->room->movers_version)
        update(vision, player->geometry);
    return player->geometry->version;
}

bool known_geometry_changes(const Vision *vision, uint32_t since, IndexList *ids) {
    if (vision->sees_all)
        return room_geometry_changes(vision->room, since, ids);
    const KnownGeometry *known = vision->player ? vision->player->geometry : NULL;
    if (!known || since < known->oldest || since > known->version)
        return false;
    list_each (change, &known->changes)
        if (change->version > since)
            list_push(ids, change->id);
    indices_sort_uniquely(ids);
    return true;
}

bool known_geometry_has(const Vision *vision, uint32_t id) {
    if (vision->sees_all)
        return true;
    LinkDef link = world_link_after(vision->room->instance->world, id - 1);
    return link.tag.id != id || vision_knows_link(vision, &link);
}

void known_geometry_free(KnownGeometry *known) {
    if (!known)
        return;
    list_free(&known->changes);
    list_free(&known->shown);
    list_free(&known->hidden);
    free(known);
}

static Vision vision_of_info(Room *room, const PlayerInfo *player) {
    bool sees_all = !room_hides_movers_from(room, player);
    return (Vision){room, sees_all, sees_all ? NULL : roster_player(room, player->id)};
}

uint32_t room_known_geometry_version(Room *room, const PlayerInfo *player) {
    Vision vision = vision_of_info(room, player);
    return known_geometry_version(&vision);
}

bool room_known_geometry_changes(Room *room, const PlayerInfo *player, uint32_t since,
                                 IndexList *ids) {
    Vision vision = vision_of_info(room, player);
    return known_geometry_changes(&vision, since, ids);
}

bool room_geometry_is_known(Room *room, const PlayerInfo *player, uint32_t id) {
    Vision vision = vision_of_info(room, player);
    return known_geometry_has(&vision, id);
}
