// Writes the entry for each kind of change. Each is called once the change has been made, and adds
// to every journal that is attached.
#pragma once

#include "server/room/state.h"

// Whether a command with this op is stored as it is.
bool journal_takes(Op op);

void journal_command(Room *room, const Command *command);
void journal_hold(Room *room, const Hold *hold);
void journal_drop(Room *room, const Hold *hold);
void journal_join(Room *room, const Player *player);
void journal_leave(Room *room, uint32_t player, LeaveReason reason);
void journal_scene(Room *room, const Scene *scene);
void journal_rename(Room *room, const Player *player);
void journal_away(Room *room, const Player *player);
void journal_integer_keys(Room *room);
void journal_move(Room *room, const Player *player, uint32_t action);
void journal_restore(Room *room, const Save *save);
