// The ops that list a room's geometry, its players and their pushes.
#include "server/room/known_geometry.h"
#include "server/room/ops.h"

// Lists only what has changed since the command's version, if that is remembered and fits a page.
static bool add_changes(const Call *call, const Vision *vision,
                        json_t *lists[GEOMETRY_KIND_COUNT]) {
    const Room *room = call->room;
    if (!is_set(call->command->since) || call->command->after)
        return false;
    IndexList ids = {0};
    bool fits = known_geometry_changes(vision, (uint32_t)call->command->since, &ids);
    json_t *removed = json_array();
    size_t bytes = 0;
    for (uint32_t i = 0; fits && i < ids.count; i++) {
        GeometryItem item = instance_geometry_with_id(room->instance, ids.items[i]);
        bool is_there = item.tag.id && known_geometry_has(vision, item.tag.id);
        json_t *entry = is_there ? instance_describe_geometry(room->instance, &item)
                                 : json_integer(ids.items[i]);
        fits = (bytes += json_written_size(entry)) <= PAGE_BYTES;
        json_array_append_new(is_there ? lists[item.kind] : removed, entry);
    }
    for (int kind = 0; !fits && kind < GEOMETRY_KIND_COUNT; kind++)
        json_array_clear(lists[kind]);
    if (fits)
        json_object_set(call->reply, "removed", removed);
    json_decref(removed);
    list_free(&ids);
    return fits;
}

bool op_geometry(const Call *call) {
    const SceneInstance *instance = call->room->instance;
    Vision vision = vision_of(call->room, call->actor);
    json_set_whole(call->reply, "geometry", known_geometry_version(&vision));
    schema_write(&world_schema, world_def(instance->world), NULL, call->reply);
    const SceneDef *def = &instance->scene->def;
    json_set_number(call->reply, "max_blow", def->max_blow);
    if (*def->about)
        json_set_text(call->reply, "about", def->about);
    if (def->actions)
        json_object_set(call->reply, "actions", def->actions);
    if (def->aim)
        json_object_set_new(call->reply, "aim", json_true());
    if (def->rewind > 0)
        json_set_number(call->reply, "rewind", def->rewind);
    if (def->follow > 0)
        json_set_number(call->reply, "follow", def->follow);
    if (is_set(def->sight))
        json_set_number(call->reply, "sight", def->sight);
    if (*def->background)
        json_set_text(call->reply, "background", def->background);
    if (call->room->scene->levels.count)
        json_set_text(call->reply, "level", instance->scene->name);
    json_t *lists[GEOMETRY_KIND_COUNT];
    lists[GEOMETRY_WALL] = json_add_list(call->reply, "walls");
    lists[GEOMETRY_ZONE] = json_add_list(call->reply, "zones");
    lists[GEOMETRY_LINK] = json_add_list(call->reply, "links");
    if (add_changes(call, &vision, lists))
        return true;
    size_t bytes = 0;
    uint32_t last = 0;
    for (GeometryItem item = instance_any_geometry_after(instance, call->command->after);
         item.tag.id; item = instance_any_geometry_after(instance, item.tag.id)) {
        if (!known_geometry_has(&vision, item.tag.id))
            continue;
        json_t *described = instance_describe_geometry(instance, &item);
        size_t size = json_written_size(described);
        if (bytes && bytes + size > PAGE_BYTES) {
            json_decref(described);
            json_set_whole(call->reply, "next", last);
            break;
        }
        json_array_append_new(lists[item.kind], described);
        bytes += size;
        last = item.tag.id;
    }
    return true;
}

bool op_players(const Call *call) {
    Room *room = call->room;
    Vision vision = vision_of(room, call->actor);
    bool is_filtered = json_object_get(call->command->message, "role");
    json_set_whole(call->reply, "count",
                   !is_filtered                         ? room->players.count
                   : call->command->role == ROLE_PLAYER ? room->seated
                                                        : room->players.count - room->seated);
    json_t *list = json_add_list(call->reply, "players");
    for (uint32_t i = list_seek_id(&room->players, call->command->after + 1);
         i < room->players.count; i++) {
        const Player *player = &room->players.items[i];
        if (is_filtered && (player->seat == NO_SEAT) != (call->command->role == ROLE_SPECTATOR))
            continue;
        if (json_array_size(list) == PLAYERS_A_PAGE) {
            json_set_whole(call->reply, "next", player[-1].id);
            break;
        }
        json_t *described = room_describe_member(room, &(Ref){.id = player->id}, call->actor->now);
        vision_censor_player(&vision, described);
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
    Vision vision = vision_of(call->room, call->actor);
    json_t *list = json_add_list(call->reply, "pushes");
    list_each (hold, &call->room->holds) {
        if ((hold->mover &&
             !(instance_mover(instance, hold->mover) && vision_knows(&vision, hold->mover))) ||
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
