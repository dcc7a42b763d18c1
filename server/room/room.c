// Creating a room, and the calls that drive it.
#include "server/room/room.h"

#include "base/text.h"
#include "server/room/deferred.h"
#include "server/room/live.h"
#include "server/room/rebuild.h"
#include "server/room/saves.h"
#include "server/room/seats.h"
#include "server/room/subscriptions.h"
#include "server/room/timers.h"

Room *room_create(const char *name, Scene *scene, const RoomSetup *setup, RoomOptions options,
                  Error *error) {
    SceneInstance *instance =
        instance_build(scene, setup->has_seed ? setup->seed : scene->def.seed, (LastIds){0}, error);
    if (!instance)
        return NULL;
    Room *room = room_create_driven(name, instance, live_driver, 0, options);
    room->setup = room_setup_copy(setup);
    room_seed_dice(room, 0);
    return room;
}

Room *room_create_driven(const char *name, SceneInstance *instance, RoomDriver driver,
                         uint32_t last_player, RoomOptions options) {
    Room *room = memory_zeroed(1, sizeof *room);
    *room = (Room){
        .scene = scene_retain(instance->scene),
        .paused = options.paused,
        .shows_errors = options.shows_errors,
        .epoch = 1,
        .speed = NORMAL_SPEED,
        .clock = options.clock,
        .live_since = clock_read(options.clock),
        .instance = instance,
        .movers_version = 1,
        .first_geometry = 1,
        .geometry_base = 1 - world_geometry(instance->world).version,
        .last_player = last_player,
        .events.backlog = MAX_EVENT_BACKLOG,
        .state = json_object(),
        .private_state = json_object(),
        .unknown_kinds = json_object(),
        .unstored = json_object(),
        .driver = driver,
    };
    text_copy(room->name, sizeof room->name, name);
    json_write(&room->state_text, room->state);
    return room;
}

void room_destroy(Room *room) {
    assert(!room->observer && !room->journals.count);
    if (room->rules)
        room->rules->destroy(room->rules);
    if (room->driver.destroy)
        room->driver.destroy(room->driver.context);
    holds_drop_where(&room->holds, room->instance, NULL, NULL);
    list_free(&room->holds);
    identities_prune(&room->guests);
    list_free(&room->guests);
    deferred_drop(room, 0);
    list_free(&room->deferred);
    saves_clear(room);
    list_free(&room->touching);
    history_free(&room->history);
    list_free(&room->owned);
    sight_grid_free(&room->grid);
    list_each (player, &room->players)
        seats_free_player(player);
    list_free(&room->players);
    list_free(&room->seats_taken);
    timers_clear(room);
    events_clear(&room->events);
    list_free(&room->event_text);
    json_decref(room->state);
    json_decref(room->private_state);
    json_decref(room->unknown_kinds);
    json_decref(room->unstored);
    list_free(&room->merged_state_text);
    list_free(&room->state_text);
    list_free(&room->journals);
    list_free(&room->entry);
    room_output_free(&room->output);
    instance_destroy(room->instance);
    instance_destroy(room->preview);
    scene_release(room->scene);
    scene_release(room->next_scene);
    room_setup_free(&room->setup);
    free(room->last_error);
    free(room);
}

bool room_execute(Room *room, const Actor *actor, const Command *command, json_t *reply,
                  Error *error) {
    assert((actor->kind == ACTOR_PLAYER) == room_has_player(room, actor->player));
    return room->driver.execute(room->driver.context, &(Call){room, actor, command, reply, error});
}

void room_tick(Room *room, Micros now) {
    room->driver.tick(room->driver.context, room, now);
}

void room_run_rules(Room *room, Micros now) {
    if (room->rules)
        room->rules->run(room->rules, false, now);
}

void room_expire(Room *room, Micros now) {
    seats_expire(room, now);
    identities_prune(&room->guests);
    subscriptions_review(room, now);
}

void room_excuse_silence(Room *room, Micros duration) {
    room->live_since += duration;
    list_each (player, &room->players)
        player->identity->heard += duration;
}

bool room_take_scene(Room *room, Scene *scene, Error *error) {
    return room_change_scene(room, scene, instance_last_ids(room->instance), error);
}

bool room_hear_connection(Room *room, uint64_t connection, Micros heard) {
    ClientIdentity *identity = identities_find(&room->guests, KEY_CONNECTION | connection);
    if (!identity)
        return false;
    identity->heard = later(identity->heard, heard);
    return identity->hold_count > 0;
}

SceneInstance *room_edit_instance(Room *room) {
    room->movers_version++;
    return room->instance;
}

void room_show_moment(Room *room, RoomMoment moment) {
    room->tick = moment.tick;
    room->speed = moment.speed;
    room->seated = moment.seated;
    room->paused |= moment.pauses;
    room->time_jumped |= moment.has_jumped;
    room->last_ticked_id = room->instance->last_id;
}
