// The handlers behind room_execute, shared by this folder's files.
#pragma once

#include "server/room/room.h"

typedef struct {
    Room *room;
    const Actor *actor;
    const Command *command;
    json_t *reply;
    Error *error;
} Call;

typedef bool Handler(const Call *call);

// ops_read.c
Handler op_get, op_geometry, op_players, op_pushes, op_query;

// ops_forces.c
Handler op_push, op_pull, op_blow, op_release, op_impulse;

// Ends the forces that players may no longer hold on a mover.
void forces_enforce_ownership(Room *room, const Mover *mover);

// ops_edit.c
Handler op_spawn, op_remove, op_set;

// ops_room.c
Handler op_say, op_chat, op_rename, op_tell, op_state, op_pause, op_resume, op_reset, op_leave,
    op_evict;

// timers.c
Handler op_timer;
void timers_fire(Room *room);
void timers_clear(Room *room);

// players.c
Player *players_find(const Room *room, const Ref *ref, Error *error);
json_t *player_describe(Room *room, const Player *player);
bool player_embody(Room *room, Player *player, Error *error);
void players_expire(Room *room, Micros now);

// reports.c: turns what the world reports into events.
void room_take_reports(Room *room);
bool room_wants(const Room *room, EventKind kind);

// {mover}, {wall} or {edge}
json_t *object_describe(const SceneInstance *instance, ObjectRef object);
