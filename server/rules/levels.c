// Trying a scene or its levels, so that a mistake in one shows before a game comes to it.
#include "server/rules/rules.h"

bool rules_check_scene(Scene *scene, const RoomSetup *setup, Clock clock, Error *error) {
    Room *room = room_create(scene->name, scene, setup, (RoomOptions){.clock = clock}, error);
    if (!room)
        return false;
    bool has_loaded = rules_start(room, "open", error);
    room_destroy(room);
    return has_loaded;
}

bool rules_check_levels(const Scene *scene, const RoomSetup *setup, Clock clock, Error *error) {
    list_each (level, &scene->levels) {
        if (!rules_check_scene(*level, setup, clock, error)) {
            scene_place_error((*level)->path, error);
            return false;
        }
    }
    return true;
}
