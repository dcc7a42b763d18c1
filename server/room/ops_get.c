// The op `get`: the movers a page at a time, or one mover or link with its forces.
#include <inttypes.h>

#include "server/room/ops.h"
#include "server/room/private_state.h"
#include "server/room/reports.h"
#include "server/room/sight.h"
#include "server/scene/instance_image.h"
#include "server/scene/link_keys.h"

enum { PAGE_MOVERS = 500, MAX_CONTACTS_LISTED = 256 };

// Forces are those of the last tick. A new mover has had none, and in a paused room none is coming,
// so a copy of the world is stepped for it. That is not done for the rules, which must see the same
// whether or not the room is paused.
static World *world_with_forces(const Call *call, uint32_t id) {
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
        if (report_removes_mover(report->kind) && report->mover == id)
            return room->instance->world;
    return room->preview->world;
}

static json_t *tidy_vec(Vec v) {
    return json_of_vec((Vec){tidy_float(v.x), tidy_float(v.y)});
}

static void add_contacts(const Vision *vision, World *world, uint32_t id, json_t *list) {
    ContactList contacts = {0};
    world_contacts(world, id, &contacts);
    for (uint32_t i = 0; i < contacts.count && json_array_size(list) < MAX_CONTACTS_LISTED; i++) {
        const Contact *contact = &contacts.items[i];
        if (contact->other.kind == OBJECT_MOVER && !vision_knows(vision, contact->other.id))
            continue;
        json_t *described =
            contact_describe(vision->room->instance, contact->other, contact->at, contact->normal);
        json_object_set_new(described, "force", tidy_vec(contact->force));
        json_array_append_new(list, described);
    }
    list_free(&contacts);
}

static void add_links(const Vision *vision, const World *world, uint32_t id, json_t *list) {
    EACH_LINK (each, world) {
        const LinkDef *def = &each;
        if (json_array_size(list) >= MAX_CONTACTS_LISTED)
            break;
        if ((def->a != id && def->b != id) || !vision_knows_link(vision, def))
            continue;
        LinkState state = world_link_state(world, def->tag.id);
        double sign = def->a == id ? 1 : -1;
        json_t *link = json_pack(
            "{so so so}", "link",
            *def->tag.name ? json_string(def->tag.name) : json_integer(def->tag.id), "at",
            tidy_vec(state.at[def->a != id]), "force", tidy_vec(vec_scale(state.force, sign)));
        if (state.torque != 0)
            json_set_number(link, "torque", tidy_float(sign * state.torque));
        json_array_append_new(list, link);
    }
}

static void add_forces(const Call *call, const Vision *vision, uint32_t id, json_t *mover) {
    const Room *room = call->room;
    World *world = world_with_forces(call, id);
    Vec forces[CAUSE_COUNT];
    double torques[CAUSE_COUNT];
    world_forces(world, id, forces);
    world_torques(world, id, torques);
    json_t *by_cause[2] = {json_object(), json_object()};
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        json_object_set_new(by_cause[0], cause_names[cause], tidy_vec(forces[cause]));
        json_set_number(by_cause[1], cause_names[cause], tidy_float(torques[cause]));
    }
    json_object_set_new(mover, "forces", by_cause[0]);
    json_object_set_new(mover, "torques", by_cause[1]);
    add_contacts(vision, world, id, json_add_list(mover, "contacts"));
    add_links(vision, world, id, json_add_list(mover, "links"));

    json_t *pushes = json_add_list(mover, "pushes");
    const Holds *holds = &room->holds;
    for (uint32_t i = holds_seek(holds, id); i < holds->count && holds->items[i].mover == id &&
                                             json_array_size(pushes) < MAX_PUSHES_LISTED;
         i++) {
        json_t *push = hold_describe(&holds->items[i]);
        json_object_del(push, "mover");
        json_array_append_new(pushes, push);
    }
}

// Who else may know of a mover is itself a secret.
static json_t *describe_mover(const Vision *vision, const Mover *mover) {
    json_t *described = instance_describe(vision->room->instance, mover);
    if (!vision->sees_all)
        json_object_del(described, "visible_to");
    return described;
}

// `known` is NULL for all of them. `bytes` is what the reply holds already.
static void add_mover_page(const Call *call, const Vision *vision, const KnownMovers *known,
                           size_t bytes, json_t *list) {
    const SceneInstance *instance = call->room->instance;
    uint32_t last = 0;
    for (uint32_t i = list_seek_id(&instance->movers, call->command->after + 1);
         i < instance->movers.count; i++) {
        const Mover *mover = &instance->movers.items[i];
        if (!mover->profile || (known && !list_find_id(known, mover->id)))
            continue;
        if (json_array_size(list) == PAGE_MOVERS || (last && bytes > PAGE_BYTES)) {
            json_set_whole(call->reply, "next", last);
            return;
        }
        json_t *described = describe_mover(vision, mover);
        json_array_append_new(list, described);
        bytes += mover->profile->look->length + mover->profile->handling->length +
                 json_written_size(json_object_get(described, "hits")) +
                 (json_object_get(described, "shape")
                      ? json_written_size(json_object_get(described, "shape"))
                      : 0) +
                 json_string_length(json_object_get(described, "layer"));
        last = mover->id;
    }
}

static bool get_link(const Call *call, const Vision *vision) {
    SceneInstance *instance = call->room->instance;
    uint32_t id = instance_find_geometry(instance, GEOMETRY_LINK, call->command->link, call->error);
    if (!id)
        return false;
    GeometryItem item = instance_geometry_with_id(instance, id);
    const LinkDef *def = &item.link;
    if (!vision_knows_link(vision, def))
        return instance_refuse_geometry(GEOMETRY_LINK, call->command->link, call->error);
    json_t *link = instance_describe_geometry(instance, &item);
    link_describe_state(instance, def, link);
    const World *world = world_with_forces(call, def->a > def->b ? def->a : def->b);
    bool is_there = world_link_after(world, id - 1).tag.id == id;
    LinkState state = world_link_state(is_there ? world : instance->world, id);
    json_set_number(link, "force", tidy_float(vec_length(state.force)));
    if (link_is_joint(def->type))
        json_set_number(link, "torque", tidy_float(state.torque));
    json_set_number(call->reply, "time", (double)call->room->tick / room_rate(call->room));
    json_object_set_new(call->reply, "link", link);
    return true;
}

// Returns how many bytes of private state it added.
static size_t add_state(const Call *call, const Vision *vision) {
    const Room *room = call->room;
    bool is_admin = call->actor->admin || (vision->player && vision->player->listener.is_admin);
    json_object_set_new(call->reply, "state", private_state_merge(room, vision->player, is_admin));
    if (!is_admin || !room->private_bytes || call->command->after)
        return 0;
    json_object_set_new(call->reply, "private", json_copy(room->private_state));
    return room->private_bytes;
}

bool op_get(const Call *call) {
    Room *room = call->room;
    Vision vision = vision_of(room, call->actor);
    if (call->command->link)
        return get_link(call, &vision);
    const Mover *mover = NULL;
    if (ref_is_given(&call->command->mover) &&
        !(mover = room_find_known_mover(room, call->actor, &call->command->mover, call->error)))
        return false;
    json_set_number(call->reply, "time", (double)room->tick / room_rate(room));
    json_object_set_new(call->reply, "paused", json_boolean(room->paused));
    KnownMovers known = {0};
    if (vision.sees_all)
        json_object_set_new(call->reply, "hash", json_sprintf("%016" PRIx64, room_hash(room)));
    else
        vision_list(&vision, &known);
    json_set_whole(call->reply, "count",
                   vision.sees_all ? world_mover_count(room->instance->world) : known.count);
    size_t bytes = add_state(call, &vision);
    json_t *list = json_add_list(call->reply, "movers");
    if (mover) {
        json_array_append_new(list, describe_mover(&vision, mover));
        add_forces(call, &vision, mover->id, json_array_get(list, 0));
    } else {
        add_mover_page(call, &vision, vision.sees_all ? NULL : &known, bytes, list);
    }
    list_free(&known);
    return true;
}
