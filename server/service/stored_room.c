#include "server/service/stored_room.h"

#include "server/room/checkpoint.h"
#include "server/room/journal.h"
#include "server/room/output.h"
#include "server/rules/rules.h"
#include "server/scene/instance_image.h"

static Room *reopen(const Recovery *recovery, const char *name, Reader *in) {
    RoomOptions options = recovery->options;
    options.paused = read_byte(in);
    Scene *scene = scene_read(in, recovery->format);
    RoomSetup setup = room_setup_read(in, recovery->format);
    Room *room =
        scene && !in->failed ? room_create(name, scene, &setup, options, &(Error){0}) : NULL;
    room_setup_free(&setup);
    scene_release(scene);
    return room;
}

bool stored_room_apply(Recovery *recovery, Room **room, const char *name, StoredKind kind,
                       Reader *in) {
    if (!*room && kind == STORED_OPEN)
        return (*room = reopen(recovery, name, in));
    if (!*room && kind == STORED_IMAGE)
        return (*room = room_read(in, recovery->format, recovery->options, &recovery->engine)) &&
               strcmp(room_name(*room), name) == 0;
    if (!*room || kind != STORED_CHANGES)
        return false;
    Micros now = clock_read(recovery->options.clock);
    while (reader_left(in) && !in->failed)
        recovery->refused += !room_apply_entry(*room, in, recovery->format, now);
    return !in->failed;
}

bool stored_room_offer_scene(Room *room, Scene *offered) {
    const Scene *level = room_instance(room)->scene, *new_level = scene_level(offered, level->name);
    bool is_same = room_setup(room)->is_match
                       ? offered->version == room_scene(room)->version
                       : buffers_equal(&offered->text, &room_scene(room)->text) && new_level &&
                             buffers_equal(&new_level->text, &level->text);
    if (is_same)
        room_take_scene(room, offered, &(Error){0});
    else
        room_offer_scene(room, offered);
    return is_same;
}

void stored_room_start_rules(Room *room) {
    Error error;
    if (!rules_start(room, "recover", &error))
        room_report_error(room, error.message);
}
