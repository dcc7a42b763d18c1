// The op `query`.
#include "server/room/ops.h"
#include "server/room/reports.h"
#include "server/room/roster.h"
#include "server/room/sight.h"

enum { PAGE_IDS = 20000 };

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

static bool cast_ray(const Call *call, const Query *query, const QueryFilter *filter) {
    Vec ends[2];
    RayHit hit;
    if (!read_ray(query->ray, ends, call->error))
        return false;
    json_t *described = json_null();
    if (world_cast_ray(call->room->instance->world, ends[0], ends[1], query->radius, filter,
                       &hit)) {
        described = object_describe(call->room->instance, hit.object);
        json_object_set_new(described, "at", json_of_vec(hit.at));
        json_object_set_new(described, "normal", json_of_vec(hit.normal));
        json_set_number(described, "distance", hit.distance);
    }
    json_object_set_new(call->reply, "hit", described);
    return true;
}

static void list_inside(const Call *call, const Query *query, const QueryFilter *filter) {
    IndexList ids = {0};
    uint32_t next = world_movers_inside(call->room->instance->world, &query->shape, query->touching,
                                        filter, call->command->after, PAGE_IDS, &ids);
    json_t *list = json_add_list(call->reply, "movers");
    list_each (id, &ids)
        json_array_append_new(list, json_integer(*id));
    if (next)
        json_set_whole(call->reply, "next", next);
    list_free(&ids);
}

// A mover that is gone is as good as ignored.
static bool read_ignored(const Call *call, json_t *given, IndexList *ids) {
    size_t count = json_is_array(given) ? json_array_size(given) : given != NULL;
    for (size_t i = 0; i < count; i++) {
        Ref ref;
        if (!field_read(&(Field){.key = "ignore", .type = &type_ref},
                        json_is_array(given) ? json_array_get(given, i) : given, &ref, NULL,
                        call->error))
            return false;
        const Mover *mover = instance_find(call->room->instance, &ref, NULL);
        if (mover)
            list_push(ids, mover->id);
    }
    indices_sort_uniquely(ids);
    return true;
}

static bool read_query(const Call *call, Query *query) {
    Layers layers = call->room->instance->layers;
    json_t *keys = call->command->keys;
    if (!shape_is_given_once(keys, call->error) ||
        !schema_read(&query_schema, keys, query, &layers, call->error))
        return false;
    if (!query->ray == (query->shape.kind == SHAPE_NONE))
        return fail(call->error, ERROR_BAD_REQUEST,
                    "query needs one of ray, box, circle and points");
    if (query->ray ? query->touching : query->radius > 0)
        return fail(call->error, ERROR_BAD_REQUEST,
                    "radius goes with a ray, and touching with a box, a circle or points");
    return true;
}

static bool rewind_movers(const Call *call, const Vision *vision, PastPoses *poses) {
    const Room *room = call->room;
    const Command *command = call->command;
    double lag = (double)room->tick - command->tick;
    if (lag < 0)
        return fail(call->error, ERROR_BAD_REQUEST, "tick: %.15g has yet to come", command->tick);
    if (lag > rewind_ticks(room->instance) + 1e-6)
        return fail(call->error, ERROR_BAD_REQUEST,
                    "tick: %.15g is further back than the scene's rewind of %g s", command->tick,
                    room->instance->scene->def.rewind);
    if (ref_is_given(&command->player) && !vision->sees_all)
        return fail(call->error, ERROR_FORBIDDEN,
                    "player: in this room, only an admin may look at another's screen");
    const Player *viewer = ref_is_given(&command->player)
                               ? roster_find(room, &command->player, call->error)
                               : roster_player(room, call->actor->player);
    if (!viewer && ref_is_given(&command->player))
        return false;
    Viewpoint viewpoint = viewer ? viewer->viewpoint : (Viewpoint){0};
    viewpoint.lag = lag;
    history_poses(&room->history, room->instance, &viewpoint, vision->sees_all, poses);
    if (!vision->sees_all)
        vision_filter_poses(vision, poses);
    return true;
}

static void list_known_poses(const Vision *vision, PastPoses *poses) {
    KnownMovers known = {0};
    vision_list(vision, &known);
    list_each (mover, &known) {
        MoverState state;
        world_next_mover(vision->room->instance->world, &mover->cursor, &state);
        list_push(poses, (PastPose){state.id, state.at, state.angle});
    }
    list_free(&known);
}

bool op_query(const Call *call) {
    Query query = {.hits = ALL_LAYERS};
    QueryFilter filter = {0};
    bool valid = read_query(call, &query) && read_ignored(call, query.ignore, &filter.ignored);
    filter.hits = query.hits;
    PastPoses past = {0};
    Vision vision = vision_of(call->room, call->actor);
    if (valid && is_set(call->command->tick)) {
        valid = rewind_movers(call, &vision, &past);
        filter.past = &past;
    } else if (valid && !vision.sees_all) {
        list_known_poses(&vision, &past);
        filter.past = &past;
    }
    if (valid && query.ray)
        valid = cast_ray(call, &query, &filter);
    else if (valid)
        list_inside(call, &query, &filter);
    shape_free(&query.shape);
    list_free(&filter.ignored);
    list_free(&past);
    return valid;
}
