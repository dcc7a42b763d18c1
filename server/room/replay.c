#include "server/room/replay.h"

#include "base/text.h"
#include "server/room/reel.h"
#include "server/scene/instance_image.h"

struct Replay {
    Reel reel;
    char path[PATH_BYTES];
    uint32_t progress; // hundredths of a tick that are owed
    const void *shown_scenery, *shown_state, *shown_roster;
    json_t *roster;
};

static BodyDef body_of(const SceneInstance *instance, const StreamMover *mover) {
    BodyDef body = body_defaults();
    body.at = box_nearest((Box){.high = world_def(instance->world)->size}, stream_position(mover));
    body.velocity = vec_limit(stream_velocity(mover), 2 * MAX_SPEED);
    body.radius = greater(mover->radius, MIN_RADIUS);
    return body;
}

static bool has_look(const Mover *mover, const Look *look) {
    return mover->profile && mover->profile->look->length == look->length &&
           memcmp(mover->profile->look->text, look->text, look->length) == 0;
}

// Returns false if they cannot be put on this instance: ids never come again.
static bool show_movers(SceneInstance *instance, const StreamMovers *movers) {
    list_each (mover, &instance->movers)
        if (mover->profile && !list_find_id(movers, mover->id))
            instance_remove(instance, mover);
    instance_drop_removed(instance);
    for (uint32_t i = 0; i < movers->count; i++) {
        const StreamMover *wanted = &movers->items[i];
        BodyDef body = body_of(instance, wanted);
        if (i < instance->movers.count ? instance->movers.items[i].id != wanted->id
                                       : wanted->id <= instance->last_id || wanted->id > INT32_MAX)
            return false;
        if (i < instance->movers.count) {
            world_set_mover(instance->world, wanted->id, &body);
        } else {
            world_add_mover(instance->world, instance->last_id = wanted->id, &body);
            list_push(&instance->movers, (Mover){.id = wanted->id});
        }
        Mover *mover = &instance->movers.items[i];
        mover->teleports = wanted->teleports;
        if (!has_look(mover, wanted->look) &&
            !instance_set_look(instance, mover, wanted->look->text, wanted->look->length, UNSET))
            instance_set_look(instance, mover, "{}", 2, UNSET);
    }
    world_reports(instance->world)->count = 0;
    return true;
}

static SceneInstance *build_instance(const Replay *replay) {
    Reader in = replay->reel.scenery, text = read_sized(&in);
    Scene *scene = in.failed ? NULL
                             : scene_restore(replay->path, (const char *)text.at,
                                             reader_left(&text), (Reader){0}, &(Error){0});
    SceneInstance *instance = scene ? instance_create(scene, 0) : NULL;
    scene_release(scene);
    if (!instance ||
        (show_movers(instance, &replay->reel.movers) && instance_read_geometry(instance, &in)))
        return instance;
    instance_destroy(instance);
    return NULL;
}

static void show_events(Room *room, Reel *reel) {
    list_each (event, &reel->events) {
        char name[32];
        read_sized_text(event, name, sizeof name);
        json_t *fields = json_read_sized(event);
        for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
            if (strcmp(name, event_names[kind]) == 0 && json_is_object(fields))
                room_emit(room, kind, FOR_EVERYONE, json_incref(fields));
        json_decref(fields);
    }
    reel->events.count = 0;
}

static void show_state_and_roster(Room *room, Replay *replay) {
    Reader state = replay->reel.state, roster = replay->reel.roster;
    if (replay->shown_state != state.at)
        room_replace_state(room, json_read_sized(&state), &(Error){0});
    replay->shown_state = replay->reel.state.at;
    if (replay->shown_roster == roster.at)
        return;
    replay->shown_roster = roster.at;
    read_varint(&roster);
    json_decref(replay->roster);
    replay->roster = json_read_sized(&roster);
    room->seated = (uint32_t)json_array_size(replay->roster);
}

// Makes the room what the reel says, having `played` to there.
static void show(Room *room, bool played) {
    Replay *replay = room->replay;
    Reel *reel = &replay->reel;
    if (played && (replay->shown_scenery != reel->scenery.at ||
                   (reel->has_moved && !show_movers(room->instance, &reel->movers)))) {
        SceneInstance *instance = build_instance(replay);
        played = instance;
        if (instance)
            room_replace_instance(room, instance);
        replay->shown_scenery = reel->scenery.at;
    }
    room->tick = reel->cue.tick;
    room->revision += reel->has_moved;
    reel->has_moved = false;
    show_state_and_roster(room, replay);
    show_events(room, reel);
    room->paused |= !played || room->tick == reel->last_tick;
    if (!played)
        room_report_error(room, "the recording is malformed here");
}

Room *replay_open(RecordFile *file, const char *path, Clock clock, Error *error) {
    Replay *replay = memory_zeroed(1, sizeof *replay);
    text_copy(replay->path, sizeof replay->path, path);
    SceneInstance *instance = reel_open(&replay->reel, file) ? build_instance(replay) : NULL;
    if (!instance) {
        recording_refuse(&replay->reel.file, path, &replay->reel.cue.rest, error);
        replay_free(replay);
        return NULL;
    }
    Room *room = room_around(instance->scene->name, instance, clock);
    room->replay = replay;
    // Those who watch must not pass for the owners of what they see.
    room->last_player = replay->reel.last_player;
    show(room, true);
    return room;
}

void replay_free(Replay *replay) {
    if (!replay)
        return;
    reel_close(&replay->reel);
    json_decref(replay->roster);
    free(replay);
}

void replay_advance(Room *room) {
    Replay *replay = room->replay;
    replay->progress += room->paused ? NORMAL_SPEED : room->speed;
    show(room, reel_play_to(&replay->reel, room->tick + replay->progress / NORMAL_SPEED));
    replay->progress %= NORMAL_SPEED;
}

static void seek(Room *room, uint64_t tick) {
    show(room, reel_seek(&room->replay->reel, tick));
    room->time_jumped = true;
}

static void list_players(const Room *room, uint32_t after, json_t *reply) {
    json_t *list = json_array(), *player;
    size_t index;
    json_array_foreach (room->replay->roster, index, player) {
        if (json_array_size(list) == PLAYERS_A_PAGE) {
            json_object_set(reply, "next",
                            json_object_get(json_array_get(list, PLAYERS_A_PAGE - 1), "player"));
            break;
        }
        if (json_number_at(player, "player") > after)
            json_array_append(list, player);
    }
    json_set_whole(reply, "count", room->seated);
    json_object_set_new(reply, "players", list);
}

bool replay_intercept(Room *room, const Command *command, json_t *reply, Error *error, bool *done) {
    switch (command->op) {
    case OP_SEEK: seek(room, (uint64_t)command->tick); break;
    case OP_RESET: seek(room, 0); break;
    case OP_PLAYERS: list_players(room, command->after, reply); break;
    case OP_SPEED:
        room->speed = (uint32_t)round(command->speed * NORMAL_SPEED);
        room->time_jumped = true;
        break;
    case OP_RESUME:
        if (room->tick == room->replay->reel.last_tick)
            seek(room, 0);
        return false;
    case OP_PAUSE:
    case OP_SAY:
    case OP_CHAT:
    case OP_RENAME:
    case OP_TELL:
    case OP_LEAVE:
    case OP_EVICT: return false;
    default:
        if (!(op_table[command->op].flags & OP_CHANGES))
            return false;
        *done = fail(error, ERROR_FORBIDDEN, "this room plays a recording, which %s cannot change",
                     op_table[command->op].name);
        return true;
    }
    return *done = true;
}

void replay_amend(const Room *room, Op op, json_t *reply) {
    static const char *const unrecorded[] = {"mass",   "bounce", "friction", "damping", "spin",
                                             "angle",  "omega",  "layer",    "hits",    "fixed",
                                             "sensor", "forces", "pushes"};
    const Reel *reel = &room->replay->reel;
    if (op == OP_GEOMETRY)
        json_object_set_new(reply, "replay",
                            json_pack("{sIsI}", "first", (json_int_t)reel->keyframes.items[0].tick,
                                      "last", (json_int_t)reel->last_tick));
    if (op != OP_GET)
        return;
    json_object_set_new(reply, "hash", json_sprintf("%016llx", (unsigned long long)reel->hash));
    size_t index;
    json_t *mover;
    json_array_foreach (json_object_get(reply, "movers"), index, mover)
        for (size_t i = 0; i < COUNT_OF(unrecorded); i++)
            json_object_del(mover, unrecorded[i]);
}
