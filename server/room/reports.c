#include "server/room/reports.h"

#include "server/room/delivery.h"
#include "server/room/separations.h"

static const char *const edge_names[EDGE_COUNT] = {"left", "right", "bottom", "top"};

static const EventKind event_kinds[] = {
    [REPORT_CONTACT] = EVENT_CONTACT,  [REPORT_ENTER] = EVENT_ENTER,
    [REPORT_EXIT] = EVENT_EXIT,        [REPORT_LOST] = EVENT_LOST,
    [REPORT_EXPIRED] = EVENT_EXPIRED,  [REPORT_BREAK] = EVENT_BREAK,
    [REPORT_SEPARATE] = EVENT_SEPARATE};

static json_t *rounded_vec(Vec v) {
    return json_of_vec((Vec){round(v.x * 1e4) / 1e4, round(v.y * 1e4) / 1e4});
}

static json_t *describe_other(const SceneInstance *instance, ObjectRef other) {
    return other.kind == OBJECT_MOVER ? json_pack("{sI}", "other", (json_int_t)other.id)
                                      : object_describe(instance, other);
}

json_t *contact_describe(const SceneInstance *instance, ObjectRef other, Vec at, Vec normal) {
    json_t *fields = describe_other(instance, other);
    json_object_set_new(fields, "at", rounded_vec(at));
    json_object_set_new(fields, "normal", rounded_vec(normal));
    return fields;
}

static json_t *describe_break(const SceneInstance *instance, const Report *report) {
    const Tag *tag = &world_broken_link(instance->world, report->other.id)->tag;
    return json_pack("{sosf}", "link", *tag->name ? json_string(tag->name) : json_integer(tag->id),
                     "force", tidy_float(report->impulse));
}

static void describe_contact(const SceneInstance *instance, const Report *report, json_t *fields) {
    json_object_update_new(fields,
                           contact_describe(instance, report->other, report->at, report->normal));
    json_set_number(fields, "impulse", tidy_float(report->impulse));
}

// A mover that is gone cannot be asked about afterwards, so its event says what it was.
static void describe_loss(const Mover *mover, const Report *report, json_t *fields) {
    const Identity *identity = &mover->profile->identity;
    json_object_set_new(fields, "at", rounded_vec(report->at));
    if (*identity->name)
        json_set_text(fields, "name", identity->name);
    if (*identity->kind)
        json_set_text(fields, "kind", identity->kind);
    if (identity->owner)
        json_set_whole(fields, "owner", identity->owner);
    if (mover->profile->data_start)
        json_object_set_new(fields, "data", profile_data(mover->profile));
}

static json_t *describe(SceneInstance *instance, const Report *report) {
    if (report->kind == REPORT_BREAK)
        return describe_break(instance, report);
    json_t *fields = json_object();
    json_set_whole(fields, "mover", report->mover);
    if (report->kind == REPORT_CONTACT)
        describe_contact(instance, report, fields);
    else if (report->kind == REPORT_SEPARATE)
        json_object_update_new(fields, describe_other(instance, report->other));
    else if (report_removes_mover(report->kind))
        describe_loss(instance_mover(instance, report->mover), report, fields);
    else
        json_object_set_new(fields, "zone",
                            instance_geometry_ref(instance, GEOMETRY_ZONE, report->other.id));
    return fields;
}

void room_take_reports(Room *room) {
    SceneInstance *instance = room->instance;
    ReportList *reports = world_reports(instance->world);
    list_each (report, reports) {
        if (room_wants(room, event_kinds[report->kind]))
            delivery_emit_report(room, event_kinds[report->kind], report,
                                 describe(instance, report));
        if (report_removes_mover(report->kind))
            instance_forget_mover(instance, instance_mover(instance, report->mover));
    }
    reports->count = 0;
}

void reports_end_unknown_contacts(Room *room) {
    ReportList ended = {0};
    for (uint32_t i = 0; room->players_know_touching && i < room->players.count; i++) {
        Vision vision = vision_of_player(room, &room->players.items[i]);
        ended.count = 0;
        separations_of_unknown(&vision, &ended);
        list_each (report, &ended)
            delivery_tell_alone(room, vision.player, EVENT_SEPARATE,
                                describe(room->instance, report));
    }
    list_free(&ended);
}

json_t *object_describe(const SceneInstance *instance, ObjectRef object) {
    if (object.kind == OBJECT_MOVER)
        return json_pack("{sI}", "mover", (json_int_t)object.id);
    if (object.kind == OBJECT_WALL)
        return json_pack("{so}", "wall", instance_geometry_ref(instance, GEOMETRY_WALL, object.id));
    return json_pack("{ss}", "edge", edge_names[object.id]);
}
