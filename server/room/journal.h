// A journal holds every change to a room, as entries that can make the change again without
// clients, rules or a clock. docs/formats.md gives the bytes.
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
    ENTRY_MOVE,
    ENTRY_RESTORE,
    // A recording adds these, which change nothing. Playback needs only these and the ticks.
    ENTRY_HASH = 64,
    ENTRY_KEYFRAME,
    ENTRY_FRAME,
    ENTRY_SCENERY,
    ENTRY_STATE,
    ENTRY_ROSTER,
    ENTRY_EVENT,
    ENTRY_TURNS,
    ENTRY_GEOMETRY,
} EntryKind;

typedef struct {
    bool is_private; // it gets the players' secrets, the rules and the scene's path
    uint64_t tick;   // that its entries have reached
    Buffer entries;  // for its owner to store, and to empty
} Journal;

// The room adds to a journal from the one call to the other. It must stay where it is meanwhile.
void room_attach_journal(Room *room, Journal *journal);
void room_detach_journal(Room *room, Journal *journal);

// Adds entries for the ticks that have passed since the last one, up to `tick`.
void journal_advance(Journal *journal, uint64_t tick);

void journal_add(Journal *journal, uint64_t tick, EntryKind kind, const Buffer *body);

// Applies the next entry, from a file of this format version. Returns false if it is malformed, and
// then the reader has failed; or if the room refused it, which only another engine's journal
// causes.
bool room_apply_entry(Room *room, Reader *in, uint32_t format, Micros now);
