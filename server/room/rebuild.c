#include "server/room/rebuild.h"

#include "server/room/buttons.h"
#include "server/room/journal_write.h"
#include "server/room/seats.h"
#include "server/room/timers.h"

void room_replace_instance(Room *room, SceneInstance *instance) {
    buttons_change_actions(room, instance->scene->def.actions);
    room->geometry_base = room_geometry_version(room) + 1 - world_geometry(instance->world).version;
    room->time_jumped |= world_def(instance->world)->rate != room_rate(room);
    instance->hides_movers |= room->instance->hides_movers;
    history_free(&room->history);
    room->knows_touching = false;
    instance_destroy(room->instance);
    room->instance = instance;
    room->first_geometry = room_geometry_version(room);
    room->movers_version++;
}

bool room_rebuild(Room *room, Scene *scene, double seed, LastIds last, Error *error) {
    uint32_t usual = room->setup.has_seed ? room->setup.seed : scene->def.seed;
    SceneInstance *instance =
        instance_build(scene, is_set(seed) ? (uint32_t)seed : usual, last, error);
    if (!instance)
        return false;
    if (is_set(seed)) {
        room->setup.has_seed = true;
        room->setup.seed = (uint32_t)seed;
        room_seed_dice(room, 0);
    }
    // Their forces were on movers that are gone, so players' inputs must be applied anew.
    holds_drop_where(&room->holds, room->instance, NULL, NULL);
    timers_clear(room);
    room_replace_instance(room, instance);
    list_each (player, &room->players) {
        player->identity->has_lost_forces = true;
        memset(player->ready, 0, sizeof player->ready);
        seats_spawn_mover(room, player, &(Error){0});
    }
    // As when the room was opened, a mover that is placed in a zone has not entered it.
    world_reports(instance->world)->count = 0;
    return true;
}

// A room whose level is no longer listed goes back to the first.
bool room_change_scene(Room *room, Scene *scene, LastIds last, Error *error) {
    Scene *old = room->instance->scene,
          *level = old == room->scene ? NULL : scene_level(scene, old->name);
    level = level ? level : scene;
    if (buffers_equal(&old->text, &level->text)) {
        room->instance->scene = scene_retain(level);
        scene_release(old);
    } else if (!room_rebuild(room, level, UNSET, last, error)) {
        return false;
    }
    scene_retain(scene);
    scene_release(room->scene);
    scene_release(room->next_scene);
    room->scene = scene;
    room->next_scene = NULL;
    journal_scene(room, scene);
    return true;
}

void room_offer_scene(Room *room, Scene *scene) {
    scene_retain(scene);
    scene_release(room->next_scene);
    room->next_scene = scene;
}

Scene *room_newest_scene(const Room *room) {
    return room->next_scene ? room->next_scene : room->scene;
}
