#include "server/replay/replay.h"

#include <inttypes.h>

#include "base/text.h"
#include "server/replay/recording_reader.h"
#include "server/room/driver.h"
#include "server/room/output.h"
#include "server/scene/instance_image.h"

typedef struct {
    RecordingReader reader;
    char path[PATH_BYTES];
    uint32_t speed, progress; // in hundredths of a tick: for each tick, and still owed
    const void *shown_scenery, *shown_state, *shown_roster; // where their entries are in the file
    json_t *roster;
} Replay;

static void release_compound(void *shape) {
    compound_release(shape);
}

// A shape is read once, and stays with its text. One that cannot be read shows as a disc.
static Compound *shape_of(SceneInstance *instance, Look *text) {
    if (!text->parsed) {
        json_t *value = json_loadb(text->text, text->length, 0, NULL);
        text->parsed =
            value ? compound_retain(compound_read(value, &instance->shapes, &(Error){0})) : NULL;
        text->release_parsed = release_compound;
        json_decref(value);
    }
    return text->parsed;
}

// `turn` may be NULL.
static BodyDef body_of(SceneInstance *instance, const StreamMover *mover, const Turn *turn) {
    BodyDef body = body_defaults();
    if (turn) {
        body.spin = true;
        body.angle = turn_angle(turn);
        body.omega = turn_omega(turn);
        body.shape = turn->shape ? shape_of(instance, turn->shape) : NULL;
    }
    body.at = box_nearest((Box){.high = world_def(instance->world)->size}, stream_position(mover));
    body.velocity = vec_limit(stream_velocity(mover), 2 * MAX_SPEED);
    body.radius = greater(mover->radius, MIN_RADIUS);
    return body;
}

static bool has_look(const Mover *mover, const Look *look) {
    return mover->profile && look_has_text(mover->profile->look, look->text, look->length);
}

static bool set_look(SceneInstance *instance, Mover *mover, const char *text, size_t length) {
    return instance_set_profile(instance, mover,
                                &(StoredProfile){reader_of(text, length), .max_force = UNSET});
}

// Whether each is there already, or has an id that the instance is yet to give out.
static bool can_show(const SceneInstance *instance, const StreamMovers *movers) {
    uint32_t last = 0;
    list_each (wanted, movers) {
        const Mover *mover = list_find_id(&instance->movers, wanted->id);
        if (wanted->id <= last || wanted->id > INT32_MAX ||
            (wanted->id <= instance->last_id && !(mover && mover->profile)))
            return false;
        last = wanted->id;
    }
    return true;
}

// Returns false, and changes nothing, if the instance must be built anew.
static bool show_movers(SceneInstance *instance, const RecordingReader *reader) {
    const StreamMovers *movers = &reader->movers;
    if (!can_show(instance, movers))
        return false;
    list_each (mover, &instance->movers)
        if (mover->profile && !list_find_id(movers, mover->id))
            instance_remove(instance, mover);
    instance_drop_removed(instance);
    for (uint32_t i = 0; i < movers->count; i++) {
        const StreamMover *wanted = &movers->items[i];
        BodyDef body = body_of(instance, wanted, list_find_id(&reader->turns, wanted->id));
        if (i < instance->movers.count) {
            world_set_mover(instance->world, wanted->id, &body);
        } else {
            world_add_mover(instance->world, instance->last_id = wanted->id, &body);
            list_push(&instance->movers, (Mover){.id = wanted->id});
        }
        Mover *mover = &instance->movers.items[i];
        mover->teleports = (uint16_t)wanted->teleports;
        if (!has_look(mover, wanted->look) &&
            !set_look(instance, mover, wanted->look->text, wanted->look->length))
            set_look(instance, mover, "{}", 2);
    }
    world_reports(instance->world)->count = 0;
    return true;
}

static SceneInstance *build_instance(const Replay *replay) {
    Reader text = replay->reader.scene;
    Scene *scene = text.at ? scene_restore(replay->path, (const char *)text.at, reader_left(&text),
                                           (StoredRules){0}, &(Error){0})
                           : NULL;
    if (!scene)
        return NULL;
    SceneInstance *instance = instance_create(scene, 0);
    scene_release(scene);
    Buffer geometry = {0};
    recorded_geometry_write(&replay->reader.geometry, &geometry);
    Reader in = reader_of(geometry.items, geometry.count);
    bool is_sound = show_movers(instance, &replay->reader) && instance_read_geometry(instance, &in);
    list_free(&geometry);
    if (is_sound)
        return instance;
    instance_destroy(instance);
    return NULL;
}

static void show_events(Room *room, RecordingReader *reader) {
    list_each (event, &reader->events) {
        char name[32];
        read_sized_text(event, name, sizeof name);
        json_t *fields = json_read_sized(event);
        for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
            if (strcmp(name, event_names[kind]) == 0 && json_is_object(fields))
                room_emit(room, kind, FOR_EVERYONE, json_incref(fields));
        json_decref(fields);
    }
    reader->events.count = 0;
}

static void show_state_and_roster(Room *room, Replay *replay) {
    Reader state = replay->reader.state, roster = replay->reader.roster;
    if (replay->shown_state != state.at)
        room_replace_state(room, json_read_sized(&state), &(Error){0});
    replay->shown_state = replay->reader.state.at;
    if (replay->shown_roster == roster.at)
        return;
    replay->shown_roster = roster.at;
    read_varint(&roster);
    json_decref(replay->roster);
    replay->roster = json_read_sized(&roster);
}

// Returns false if the recording is malformed.
static bool show_world(Room *room, Replay *replay) {
    RecordingReader *reader = &replay->reader;
    if (replay->shown_scenery == reader->geometry_entry &&
        (!reader->has_moved || show_movers(room_edit_instance(room), reader)))
        return true;
    replay->shown_scenery = reader->geometry_entry;
    SceneInstance *instance = build_instance(replay);
    if (instance)
        room_replace_instance(room, instance);
    return instance;
}

// Makes the room what the reader has reached. `is_sound` is false if it met a malformed frame.
static void show(Room *room, Replay *replay, bool is_sound, bool has_jumped) {
    RecordingReader *reader = &replay->reader;
    is_sound = is_sound && show_world(room, replay);
    reader->has_moved = false;
    show_state_and_roster(room, replay);
    room_show_moment(room,
                     (RoomMoment){.tick = reader->cursor.tick,
                                  .speed = replay->speed,
                                  .seated = (uint32_t)json_array_size(replay->roster),
                                  .pauses = !is_sound || reader->cursor.tick == reader->last_tick,
                                  .has_jumped = has_jumped});
    show_events(room, reader);
    if (!is_sound)
        room_report_error(room, "the recording is malformed here");
}

// A paused room ticks only in a `step`, which goes by whole ticks whatever the speed.
static void tick(void *context, Room *room, Micros now UNUSED) {
    Replay *replay = context;
    RoomStatus status = room_status(room);
    replay->progress += status.paused ? NORMAL_SPEED : replay->speed;
    uint64_t target = status.tick + replay->progress / NORMAL_SPEED;
    replay->progress %= NORMAL_SPEED;
    show(room, replay, recording_reader_play_to(&replay->reader, target), false);
}

static void seek(Room *room, Replay *replay, uint64_t tick) {
    show(room, replay, recording_reader_seek(&replay->reader, tick), true);
}

static void set_speed(Room *room, Replay *replay, double speed) {
    RoomStatus status = room_status(room);
    replay->speed = (uint32_t)round(speed * NORMAL_SPEED);
    room_show_moment(room,
                     (RoomMoment){status.tick, replay->speed, status.seated, .has_jumped = true});
}

// Those who played, and not those who are watching.
static void list_players(const Replay *replay, uint32_t after, json_t *reply) {
    json_t *list = json_array(), *player;
    size_t index;
    json_array_foreach (replay->roster, index, player) {
        if (json_array_size(list) == PLAYERS_A_PAGE) {
            json_object_set(reply, "next",
                            json_object_get(json_array_get(list, PLAYERS_A_PAGE - 1), "player"));
            break;
        }
        if (json_number_at(player, "player") > after)
            json_array_append(list, player);
    }
    json_set_whole(reply, "count", json_array_size(replay->roster));
    json_object_set_new(reply, "players", list);
}

static bool join_as_spectator(const Call *call) {
    Command command = *call->command;
    command.role = ROLE_SPECTATOR;
    return room_run_op(&(Call){call->room, call->actor, &command, call->reply, call->error});
}

// Of a mover's physical keys, a recording holds only what the stream carries.
static void remove_unrecorded(json_t *mover) {
#define NAME(key, ...) key,
    static const char *const keys[] = {BODY_KEYS(NAME) "forces", "torques", "contacts", "links",
                                       "pushes"};
    static const char *const recorded[] = {"at", "velocity", "radius", "angle", "omega"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        bool is_recorded = false;
        for (size_t j = 0; j < COUNT_OF(recorded); j++)
            is_recorded |= strcmp(keys[i], recorded[j]) == 0;
        if (!is_recorded)
            json_object_del(mover, keys[i]);
    }
}

static bool get(const Replay *replay, const Call *call) {
    if (!room_run_op(call))
        return false;
    json_object_set_new(call->reply, "hash", json_sprintf("%016" PRIx64, replay->reader.hash));
    size_t index;
    json_t *mover;
    json_array_foreach (json_object_get(call->reply, "movers"), index, mover)
        remove_unrecorded(mover);
    json_object_del(json_object_get(call->reply, "link"), "force");
    return true;
}

static bool geometry(const Replay *replay, const Call *call) {
    if (!room_run_op(call))
        return false;
    const RecordingReader *reader = &replay->reader;
    json_object_set_new(call->reply, "replay",
                        json_pack("{sIsI}", "first", (json_int_t)reader->keyframes.items[0].tick,
                                  "last", (json_int_t)reader->last_tick));
    RecordedLevel level = recorded_level_at(&reader->levels, reader->cursor.rest.at);
    if (*level.name)
        json_set_text(call->reply, "level", level.name);
    if (*level.background)
        json_set_text(call->reply, "background", level.background);
    return true;
}

static bool execute(void *context, const Call *call) {
    Replay *replay = context;
    const Command *command = call->command;
    switch (command->op) {
    case OP_SEEK: seek(call->room, replay, (uint64_t)command->tick); return true;
    case OP_RESET: seek(call->room, replay, 0); return true;
    case OP_SPEED: set_speed(call->room, replay, command->speed); return true;
    case OP_PLAYERS: list_players(replay, command->after, call->reply); return true;
    case OP_JOIN: return join_as_spectator(call);
    case OP_GET: return get(replay, call);
    case OP_GEOMETRY: return geometry(replay, call);
    case OP_RESUME:
        if (room_status(call->room).tick == replay->reader.last_tick)
            seek(call->room, replay, 0);
        return room_run_op(call);
    // These concern the audience, and leave the recorded world alone.
    case OP_PAUSE:
    case OP_SAY:
    case OP_CHAT:
    case OP_RENAME:
    case OP_TELL:
    case OP_LEAVE:
    case OP_EVICT: return room_run_op(call);
    default:
        if (op_table[command->op].flags & OP_CHANGES)
            return fail(call->error, ERROR_FORBIDDEN,
                        "this room plays a recording, which %s cannot change",
                        op_table[command->op].name);
        return room_run_op(call);
    }
}

static void destroy(void *context) {
    Replay *replay = context;
    recording_reader_close(&replay->reader);
    json_decref(replay->roster);
    free(replay);
}

Room *replay_open(RecordFile *file, const char *path, RoomOptions options, Error *error) {
    Replay *replay = memory_zeroed(1, sizeof *replay);
    RecordingReader *reader = &replay->reader;
    replay->speed = NORMAL_SPEED;
    text_copy(replay->path, sizeof replay->path, path);
    SceneInstance *instance = recording_reader_open(reader, file) ? build_instance(replay) : NULL;
    if (!instance) {
        recording_refuse(&reader->file, path, &reader->cursor.rest, error);
        destroy(replay);
        return NULL;
    }
    RoomDriver driver = {.tick = tick, .execute = execute, .destroy = destroy, .context = replay};
    // Spectators' ids go on from the recorded players', so that none passes for a mover's owner.
    Room *room =
        room_create_driven(instance->scene->name, instance, driver, reader->last_player, options);
    show(room, replay, true, false);
    return room;
}
