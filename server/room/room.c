#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "server/room/journal.h"
#include "server/room/ops.h"
#include "server/room/recorder.h"
#include "server/room/replay.h"
#include "server/room/rules.h"
#include "server/scene/world_hash.h"

#define LAPSE_AFTER SECOND

enum { MAX_NOTES = 64 };

static Handler *const handlers[OP_COUNT] = {
    [OP_GET] = op_get,         [OP_GEOMETRY] = op_geometry, [OP_PLAYERS] = op_players,
    [OP_PUSHES] = op_pushes,   [OP_QUERY] = op_query,       [OP_PUSH] = op_push,
    [OP_PULL] = op_pull,       [OP_BLOW] = op_blow,         [OP_RELEASE] = op_release,
    [OP_IMPULSE] = op_impulse, [OP_SPAWN] = op_spawn,       [OP_REMOVE] = op_remove,
    [OP_SET] = op_set,         [OP_SAY] = op_say,           [OP_TELL] = op_tell,
    [OP_STATE] = op_state,     [OP_PAUSE] = op_pause,       [OP_RESUME] = op_resume,
    [OP_RESET] = op_reset,     [OP_LEAVE] = op_leave,       [OP_EVICT] = op_evict,
    [OP_TIMER] = op_timer,     [OP_CHAT] = op_chat,         [OP_RENAME] = op_rename,
};

Room *room_create(const char *name, Scene *scene, Clock clock, Error *error) {
    SceneInstance *instance = instance_build(scene, (LastIds){0}, error);
    return instance ? room_around(name, instance, clock) : NULL;
}

Room *room_around(const char *name, SceneInstance *instance, Clock clock) {
    Room *room = memory_zeroed(1, sizeof *room);
    text_copy(room->name, sizeof room->name, name);
    room->instance = instance;
    room->clock = clock;
    room->epoch = 1;
    room->speed = NORMAL_SPEED;
    room->revision = 1;
    room->geometry_base = 1 - world_geometry(instance->world).version;
    room->state = json_object();
    json_write(&room->state_text, room->state);
    return room;
}

void room_destroy(Room *room) {
    holds_drop_where(&room->holds, room->instance, NULL, NULL);
    list_free(&room->holds);
    rules_free(room->rules);
    recorder_stop(room);
    replay_free(room->replay);
    journal_stop(room, JOURNAL_DATA);
    list_free(&room->entry);
    timers_clear(room);
    list_free(&room->notes);
    list_each (player, &room->players)
        presence_release(player->presence);
    list_free(&room->players);
    list_free(&room->seats_taken);
    list_free(&room->departures);
    events_free(&room->events);
    json_decref(room->state);
    list_free(&room->state_text);
    instance_destroy(room->instance);
    instance_destroy(room->preview);
    free(room->last_error);
    free(room);
}

void room_replace_instance(Room *room, SceneInstance *instance) {
    room->geometry_base = room_geometry_version(room) + 1 - world_geometry(instance->world).version;
    room->time_jumped |= world_def(instance->world)->rate != room_rate(room);
    instance_destroy(room->instance);
    room->instance = instance;
    room->revision++;
}

bool room_rebuild(Room *room, Scene *scene, LastIds last, Error *error) {
    SceneInstance *instance = instance_build(scene, last, error);
    if (!instance)
        return false;
    // Their forces were on movers that are gone, so players' inputs must be applied anew.
    holds_drop_where(&room->holds, room->instance, NULL, NULL);
    timers_clear(room);
    room_replace_instance(room, instance);
    list_each (player, &room->players) {
        player->presence->lapsed = true;
        player_embody(room, player, &(Error){0});
    }
    // As at the start, being placed in a zone is no entry.
    world_reports(instance->world)->count = 0;
    return true;
}

bool room_take_scene(Room *room, Scene *scene, LastIds last, Error *error) {
    Scene *old = room->instance->scene;
    if (buffers_equal(&old->text, &scene->text)) {
        room->instance->scene = scene_retain(scene);
        scene_release(old);
    } else if (!room_rebuild(room, scene, last, error)) {
        return false;
    }
    journal_scene(room, scene);
    return true;
}

bool room_start_rules(Room *room, const char *reason, Error *error) {
    const Scene *scene = room->instance->scene;
    Rules *rules = *scene->rules_path ? rules_load(room, scene, error) : NULL;
    if (*scene->rules_path && !rules)
        return false;
    rules_free(room->rules);
    room->rules = rules;
    room_announce_start(room, reason);
    return true;
}

void room_settle(Room *room, Micros now) {
    rules_run(room->rules, false, now);
}

bool room_runs(Op op) {
    return handlers[op];
}

bool room_execute(Room *room, const Actor *actor, const Command *command, json_t *reply,
                  Error *error) {
    Handler *handler = handlers[command->op];
    bool done = false;
    if (room->replay && replay_intercept(room, command, reply, error, &done))
        return done;
    if (!handler)
        return fail(error, ERROR_BAD_REQUEST,
                    "%s is for a room that plays a recording: see jostled --replay",
                    op_table[command->op].name);
    if (!handler(&(Call){room, actor, command, reply, error}))
        return false;
    if (room->replay)
        replay_amend(room, command->op, reply);
    journal_command(room, command);
    room->revision += op_table[command->op].flags & OP_ADMIN ? 1 : 0;
    room_take_reports(room);
    return true;
}

void room_advance(Room *room) {
    World *world = room->instance->world;
    holds_apply(&room->holds, room->instance, room->tick);
    world_report_contacts(world, room_wants(room, EVENT_CONTACT));
    room->revision += world_step(world);
    room->tick++;
    room->last_ticked_id = room->instance->last_id;
    instance_destroy(room->preview);
    room->preview = NULL;
    room_take_reports(room);
    timers_fire(room);
}

void room_tick(Room *room, Micros now) {
    if (room->replay) {
        replay_advance(room);
        return;
    }
    if (!room->paused && now - room->live_since >= LAPSE_AFTER)
        room_lapse_forces(room, now - LAPSE_AFTER);
    recorder_capture(room);
    room_advance(room);
    rules_run(room->rules, true, now);
}

void room_tidy(Room *room, Micros now) {
    players_expire(room, now);
    uint64_t confirmed = room->events.last;
    room->events_wanted = 0;
    list_each (player, &room->players) {
        confirmed = player->events_acked < confirmed ? player->events_acked : confirmed;
        room->events_wanted |= player->listener.kinds;
    }
    events_drop_until(&room->events, confirmed);
}

uint64_t room_hash(Room *room) {
    if (room->hashed_revision != room->revision)
        room->hash = world_hash(room->instance->world);
    room->hashed_revision = room->revision;
    return room->hash;
}

bool room_wants(const Room *room, EventKind kind) {
    return room->events_wanted >> kind & 1 || rules_want(room->rules, kind) ||
           recorder_wants(room, kind);
}

void room_emit(Room *room, EventKind kind, uint32_t audience, json_t *fields) {
    if (room->events_wanted >> kind & 1)
        events_add(&room->events, kind, audience, room->tick, fields);
    if (audience == FOR_EVERYONE)
        recorder_hear(room, kind, fields);
    // What the rules tell players is no news to the rules, and they were asked about a chat.
    if (kind != EVENT_CHAT && (kind != EVENT_MESSAGE || audience == FOR_REFEREES))
        rules_hear(room->rules, kind, fields);
    json_decref(fields);
}

void room_announce_start(Room *room, const char *reason) {
    room_emit(room, EVENT_START, FOR_EVERYONE, json_pack("{ss}", "reason", reason));
}

void room_note(Room *room, LogLevel level, const char *format, ...) {
    Note note = {.level = level};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    if (room->notes.count < MAX_NOTES || level == LOG_WARNING)
        list_push(&room->notes, note);
}

void room_announce_error(Room *room, const char *message) {
    free(room->last_error);
    room->last_error = memory_copy(message, strlen(message) + 1);
    room_emit(room, EVENT_ERROR, FOR_ADMINS, json_pack("{ss}", "message", message));
}

void room_report_error(Room *room, const char *message) {
    room_note(room, LOG_WARNING, "%s", message);
    room_announce_error(room, message);
}

bool room_clear_error(Room *room) {
    if (!room->last_error)
        return false;
    free(room->last_error);
    room->last_error = NULL;
    room_emit(room, EVENT_MENDED, FOR_ADMINS, json_object());
    return true;
}
