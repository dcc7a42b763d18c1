// A driver decides what a room does with ticks and commands. A live room's simulates. Another, such
// as a replay's, may put the movers wherever it likes, and the room still serves reads, seats,
// events and streams as usual.
#pragma once

#include "server/room/room.h"

// One command on its way through a room.
typedef struct {
    Room *room;
    const Actor *actor;
    const Command *command;
    json_t *reply;
    Error *error;
} Call;

typedef struct {
    void (*tick)(void *context, Room *room, Micros now);
    bool (*execute)(void *context, const Call *call);

    // These two may be NULL. `on_leave` deals with the movers of a player who is leaving.
    void (*on_leave)(void *context, Room *room, uint32_t player);
    void (*destroy)(void *context);
    void *context;
} RoomDriver;

// Takes over the instance and the driver. Players' ids go on from `last_player`.
Room *room_create_driven(const char *name, SceneInstance *instance, RoomDriver driver,
                         uint32_t last_player, RoomOptions options);

// The rest is for drivers alone.

// Runs a command as a live room does.
bool room_run_op(const Call *call);

// For changing the movers.
SceneInstance *room_edit_instance(Room *room);

// Takes over the instance, and destroys the old one.
void room_replace_instance(Room *room, SceneInstance *instance);

// Takes the reference to `state`. It is refused unless it is an object within the limit.
bool room_replace_state(Room *room, json_t *state, Error *error);

// Takes the reference to `fields`. `audience` is as in Event.
void room_emit(Room *room, EventKind kind, uint32_t audience, json_t *fields);

// What a driver that does not simulate makes the room show.
typedef struct {
    uint64_t tick;
    uint32_t speed; // in hundredths
    uint32_t seated;
    bool pauses;
    bool has_jumped; // so clients must not interpolate from what came before
} RoomMoment;

void room_show_moment(Room *room, RoomMoment moment);
