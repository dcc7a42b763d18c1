#include "server/room/journal.h"

#include "server/room/state.h"
#include "server/store/records.h"

void room_attach_journal(Room *room, Journal *journal) {
    journal->tick = room->tick;
    list_push(&room->journals, journal);
}

void room_detach_journal(Room *room, Journal *journal) {
    list_remove_value(&room->journals, journal);
}

// One entry stands for at most 255 ticks, so that the work of applying a journal is bounded by its
// size.
void journal_advance(Journal *journal, uint64_t tick) {
    while (journal->tick < tick) {
        uint8_t ticks =
            tick - journal->tick < UINT8_MAX ? (uint8_t)(tick - journal->tick) : UINT8_MAX;
        buffer_add(&journal->entries, (const uint8_t[]){ENTRY_TICKS, 1, ticks}, 3);
        journal->tick += ticks;
    }
}

void journal_add(Journal *journal, uint64_t tick, EntryKind kind, const Buffer *body) {
    journal_advance(journal, tick);
    entry_write(&journal->entries, kind, body);
}
