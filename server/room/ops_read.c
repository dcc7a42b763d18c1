// The ops that only read.
#include <inttypes.h>

#include "server/room/ops.h"
#include "server/room/reports.h"
#include "server/room/roster.h"
#include "server/scene/instance_image.h"

// A page takes a few milliseconds at most, so that no reader holds up a tick.
enum { PAGE_MOVERS = 500, PAGE_BYTES = 128 * 1024, PAGE_IDS = 20000, MAX_PUSHES_LISTED = 256 };

static json_t *new_list(json_t *object, const char *key) {
    json_t *list = json_array();
    json_object_set_new(object, key, list);
    return list;
}

// Forces are those of the last tick. A new mover has had none, and in a paused room none is coming,
// so a copy of the world is stepped for it. That is not done for the rules, which must see the same
// whether or not the room is paused.
static const World *world_with_forces(const Call *call, uint32_t id) {
    Room *room = call->room;
    if (id <= room->last_ticked_id || !room->paused || call->actor->kind == ACTOR_RULES)
        return room->instance->world;
    if (!room->preview || room->previewed_version != room->movers_version) {
        instance_destroy(room->preview);
        room->preview = instance_clone(room->instance);
        room->previewed_version = room->movers_version;
        world_step(room->preview->world);
    }
    list_each (report, world_reports(room->preview->world))
        if (report->kind == REPORT_LOST && report->mover == id)
            return room->instance->world;
    return room->preview->world;
}

static void add_forces(const Call *call, uint32_t id, json_t *mover) {
    const Room *room = call->room;
    Vec forces[CAUSE_COUNT];
    world_forces(world_with_forces(call, id), id, forces);
    json_t *object = json_object();
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        json_object_set_new(
            object, cause_names[cause],
            json_of_vec((Vec){tidy_float(forces[cause].x), tidy_float(forces[cause].y)}));
    json_object_set_new(mover, "forces", object);

    json_t *pushes = new_list(mover, "pushes");
    const Holds *holds = &room->holds;
    for (uint32_t i = holds_seek(holds, id); i < holds->count && holds->items[i].mover == id &&
                                             json_array_size(pushes) < MAX_PUSHES_LISTED;
         i++) {
        json_t *push = hold_describe(&holds->items[i]);
        json_object_del(push, "mover");
        json_array_append_new(pushes, push);
    }
}

static void add_mover_page(const Call *call, json_t *list) {
    const SceneInstance *instance = call->room->instance;
    size_t bytes = 0;
    uint32_t last = 0;
    for (uint32_t i = list_seek_id(&instance->movers, call->command->after + 1);
         i < instance->movers.count; i++) {
        const Mover *mover = &instance->movers.items[i];
        if (!mover->profile)
            continue;
        if (json_array_size(list) == PAGE_MOVERS || bytes > PAGE_BYTES) {
            json_set_whole(call->reply, "next", last);
            return;
        }
        json_t *described = instance_describe(instance, mover);
        json_array_append_new(list, described);
        bytes += mover->profile->look->length +
                 json_written_size(json_object_get(described, "hits")) +
                 json_string_length(json_object_get(described, "layer"));
        last = mover->id;
    }
}

bool op_get(const Call *call) {
    Room *room = call->room;
    const Mover *mover = NULL;
    if (ref_is_given(&call->command->mover) &&
        !(mover = instance_find(room->instance, &call->command->mover, call->error)))
        return false;
    json_set_number(call->reply, "time", (double)room->tick / room_rate(room));
    json_object_set_new(call->reply, "paused", json_boolean(room->paused));
    json_object_set_new(call->reply, "hash", json_sprintf("%016" PRIx64, room_hash(room)));
    json_set_whole(call->reply, "count", world_mover_count(room->instance->world));
    json_object_set(call->reply, "state", room->state);
    json_t *list = new_list(call->reply, "movers");
    if (mover) {
        json_array_append_new(list, instance_describe(room->instance, mover));
        add_forces(call, mover->id, json_array_get(list, 0));
    } else {
        add_mover_page(call, list);
    }
    return true;
}

bool op_geometry(const Call *call) {
    const SceneInstance *instance = call->room->instance;
    json_set_whole(call->reply, "geometry", room_geometry_version(call->room));
    schema_write(&world_schema, world_def(instance->world), NULL, call->reply);
    const SceneDef *def = &instance->scene->def;
    json_set_number(call->reply, "max_blow", def->max_blow);
    if (*def->about)
        json_set_text(call->reply, "about", def->about);
    if (def->actions)
        json_object_set(call->reply, "actions", def->actions);
    if (def->follow > 0)
        json_set_number(call->reply, "follow", def->follow);
    json_t *lists[GEOMETRY_KIND_COUNT];
    lists[GEOMETRY_WALL] = new_list(call->reply, "walls");
    lists[GEOMETRY_ZONE] = new_list(call->reply, "zones");
    lists[GEOMETRY_LINK] = new_list(call->reply, "links");
    GeometryKind kind = GEOMETRY_WALL;
    size_t bytes = 0;
    const Tag *tag;
    for (uint32_t after = call->command->after;
         (tag = instance_any_geometry_after(instance, after, &kind)); after = tag->id) {
        json_t *described = instance_describe_geometry(instance, kind, tag);
        size_t size = json_written_size(described);
        if (bytes && bytes + size > PAGE_BYTES) {
            json_decref(described);
            json_set_whole(call->reply, "next", after);
            break;
        }
        json_array_append_new(lists[kind], described);
        bytes += size;
    }
    return true;
}

bool op_players(const Call *call) {
    Room *room = call->room;
    bool is_filtered = json_object_get(call->command->message, "role");
    json_set_whole(call->reply, "count",
                   !is_filtered                         ? room->players.count
                   : call->command->role == ROLE_PLAYER ? room->seated
                                                        : room->players.count - room->seated);
    json_t *list = new_list(call->reply, "players");
    for (uint32_t i = list_seek_id(&room->players, call->command->after + 1);
         i < room->players.count; i++) {
        const Player *player = &room->players.items[i];
        if (is_filtered && (player->seat == NO_SEAT) != (call->command->role == ROLE_SPECTATOR))
            continue;
        if (json_array_size(list) == PLAYERS_A_PAGE) {
            json_set_whole(call->reply, "next", player[-1].id);
            break;
        }
        json_t *described = roster_describe(room, player);
        json_object_set_new(described, "connected",
                            json_boolean(!player->is_away &&
                                         call->actor->now - player->identity->heard < 2 * SECOND));
        json_array_append_new(list, described);
    }
    return true;
}

static bool is_in_view(const SceneInstance *instance, const Hold *hold, Box box) {
    if (!hold->mover || !is_set(box.low.x))
        return true;
    BodyDef body;
    world_get_mover(instance->world, hold->mover, &body);
    return vec_distance(box_nearest(box, body.at), body.at) <= body.radius;
}

bool op_pushes(const Call *call) {
    SceneInstance *instance = call->room->instance;
    json_t *list = new_list(call->reply, "pushes");
    list_each (hold, &call->room->holds) {
        if ((hold->mover && !instance_mover(instance, hold->mover)) ||
            !is_in_view(instance, hold, call->command->view.box))
            continue;
        if (json_array_size(list) == MAX_PUSHES_LISTED) {
            json_object_set_new(call->reply, "partial", json_true());
            break;
        }
        json_array_append_new(list, hold_describe(hold));
    }
    return true;
}

// [[x0, y0], [x1, y1]], or the same four numbers in one list as for a box.
static bool read_ray(json_t *ray, Vec ends[2], Error *error) {
    bool flat = json_array_size(ray) == 4, read = flat || json_array_size(ray) == 2;
    for (size_t i = 0; read && i < 2; i++) {
        json_t *end =
            flat ? json_pack("[OO]", json_array_get(ray, 2 * i), json_array_get(ray, 2 * i + 1))
                 : json_incref(json_array_get(ray, i));
        read = point_read("ray", end, &ends[i], error);
        json_decref(end);
    }
    if (read)
        return true;
    return fail(error, ERROR_BAD_REQUEST,
                "ray: expected [[x0, y0], [x1, y1]], from and to, within %.0f m", MAX_COORDINATE);
}

static bool cast_ray(const Call *call, const Query *query) {
    Vec ends[2];
    RayHit hit;
    if (!read_ray(query->ray, ends, call->error))
        return false;
    json_t *described = json_null();
    if (world_cast_ray(call->room->instance->world, ends[0], ends[1], query->hits, &hit)) {
        described = object_describe(call->room->instance, hit.object);
        json_object_set_new(described, "at", json_of_vec(hit.at));
        json_object_set_new(described, "normal", json_of_vec(hit.normal));
        json_set_number(described, "distance", hit.distance);
    }
    json_object_set_new(call->reply, "hit", described);
    return true;
}

static void list_inside(const Call *call, const Query *query) {
    IndexList ids = {0};
    uint32_t next = world_movers_inside(call->room->instance->world, &query->shape, query->hits,
                                        call->command->after, PAGE_IDS, &ids);
    json_t *list = new_list(call->reply, "movers");
    list_each (id, &ids)
        json_array_append_new(list, json_integer(*id));
    if (next)
        json_set_whole(call->reply, "next", next);
    list_free(&ids);
}

bool op_query(const Call *call) {
    Query query = {.hits = ALL_LAYERS};
    Layers layers = call->room->instance->layers;
    json_t *keys = call->command->keys;
    bool valid = shape_is_given_once(keys, call->error) &&
                 schema_read(&query_schema, keys, &query, &layers, call->error);
    if (valid && !query.ray == (query.shape.kind == SHAPE_NONE))
        valid =
            fail(call->error, ERROR_BAD_REQUEST, "query needs one of ray, box, circle and points");
    if (valid && query.ray)
        valid = cast_ray(call, &query);
    else if (valid)
        list_inside(call, &query);
    shape_free(&query.shape);
    return valid;
}
