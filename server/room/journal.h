// All that changes a room, as entries that do it again without clients, rules or a clock.
// docs/formats.md gives the bytes.
#pragma once

#include "server/room/room.h"

typedef enum {
    ENTRY_TICKS = 1,
    ENTRY_COMMAND,
    ENTRY_HOLD,
    ENTRY_DROP,
    ENTRY_JOIN,
    ENTRY_LEAVE,
    ENTRY_SCENE,
    ENTRY_RENAME,
    ENTRY_AWAY,
    ENTRY_INTEGER_KEYS,
    // A recording has these too. They change nothing, and playback needs no others but the ticks.
    ENTRY_HASH = 64,
    ENTRY_KEYFRAME,
    ENTRY_FRAME,
    ENTRY_SCENERY,
    ENTRY_STATE,
    ENTRY_ROSTER,
    ENTRY_EVENT,
} EntryKind;

void journal_start(Room *room, JournalKind which);
void journal_stop(Room *room, JournalKind which);

// Notes the ticks that have passed since the last entry.
void journal_mark_time(Room *room, JournalKind which);

// Empties `body`.
void journal_add(Room *room, JournalKind which, EntryKind kind, Buffer *body);

// Each is called once the change is made, and goes into every journal that is on.
void journal_command(Room *room, const Command *command);
void journal_hold(Room *room, const Hold *hold);
void journal_drop(Room *room, const Hold *hold);
void journal_join(Room *room, const Player *player);
void journal_leave(Room *room, uint32_t player, LeaveReason reason);
void journal_scene(Room *room, const Scene *scene);
void journal_rename(Room *room, const Player *player);
void journal_away(Room *room, const Player *player);
void journal_integer_keys(Room *room);

// Applies the next entry. Returns false if it is malformed, or was refused: which of the two, the
// reader tells. Only another engine's journal has entries that are refused.
bool journal_apply(Room *room, Reader *in, uint32_t format, Micros now);

// A checkpoint has these as well.
void hold_write(const Hold *hold, Buffer *out);
bool hold_restore(Room *room, Reader *in, uint32_t format, Micros now);
