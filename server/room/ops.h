// The handler of each op that a room runs. A handler checks everything before it changes anything.
// If it refuses, it sets the call's error and returns false.
#pragma once

#include "server/room/state.h"

typedef bool Handler(const Call *call);

// A page of a reply takes a few milliseconds at most, so that no reader holds up a tick.
enum { PAGE_BYTES = 128 * 1024, MAX_PUSHES_LISTED = 256 };

// Runs the deferred inputs whose tick has come.
void room_run_deferred(Room *room, Micros now);

// ops_get.c: movers, and the forces on them.
Handler op_get;

// ops_read.c: the other lists.
Handler op_geometry, op_players, op_pushes;

// ops_query.c: rays, and the movers in a shape.
Handler op_query;

// ops_forces.c: forces, and changes of a mover's motion.
Handler op_push, op_pull, op_blow, op_release, op_impulse;

// ops_edit.c: adding, changing and removing movers and geometry.
Handler op_spawn, op_remove, op_set;

// ops_players.c: seats, buttons and talk.
Handler op_join, op_leave, op_evict, op_input, op_say, op_chat, op_rename, op_tell, op_team;

// ops_room.c: the room as a whole.
Handler op_state, op_timer, op_pause, op_resume, op_lock, op_reset, op_save, op_restore;

// ops_accounts.c: profile, tally, board, ban and unban.
Handler op_account;
