#include "server/room/journal_write.h"

#include "server/room/hold_format.h"
#include "server/scene/instance_image.h"

// Adds `room->entry`, and empties it.
static void add_to_one(Room *room, Journal *journal, EntryKind kind) {
    journal_add(journal, room->tick, kind, &room->entry);
    room->entry.count = 0;
}

static void add_to_all(Room *room, EntryKind kind) {
    list_each (journal, &room->journals)
        journal_add(*journal, room->tick, kind, &room->entry);
    room->entry.count = 0;
}

// The other ops change nothing that lasts, or have entries of their own.
bool journal_takes(Op op) {
    return (op_table[op].flags & (OP_ADMIN | OP_ACCOUNT)) == OP_ADMIN && op != OP_TELL &&
           op != OP_EVICT && op != OP_SAVE && op != OP_RESTORE;
}

void journal_command(Room *room, const Command *command) {
    static const char *const private_keys[] = {"token", "password", "ref", "room", "as"};
    if (!room->journals.count || !journal_takes(command->op))
        return;
    json_t *message = json_copy(command->message);
    for (size_t i = 0; i < COUNT_OF(private_keys); i++)
        json_object_del(message, private_keys[i]);
    json_write(&room->entry, message);
    json_decref(message);
    // Private state moves nothing, so a recording does without it.
    list_each (journal, &room->journals)
        if ((*journal)->is_private || !ref_is_given(&command->audience))
            journal_add(*journal, room->tick, ENTRY_COMMAND, &room->entry);
    room->entry.count = 0;
}

void journal_hold(Room *room, const Hold *hold) {
    if (!room->journals.count)
        return;
    hold_write(hold, &room->entry);
    add_to_all(room, ENTRY_HOLD);
}

void journal_drop(Room *room, const Hold *hold) {
    holder_write(hold, &room->entry);
    add_to_all(room, ENTRY_DROP);
}

void journal_join(Room *room, const Player *player) {
    list_each (journal, &room->journals) {
        buffer_add_sized_text(&room->entry, player->identity->name);
        buffer_add_byte(&room->entry, player->seat == NO_SEAT ? ROLE_SPECTATOR : ROLE_PLAYER);
        buffer_add_sized_text(&room->entry, (*journal)->is_private ? player->secret : "");
        buffer_add_varint(&room->entry, player->seat + 1);
        buffer_add_sized_text(&room->entry, player->user);
        buffer_add_sized_text(&room->entry, player->team);
        add_to_one(room, *journal, ENTRY_JOIN);
    }
}

void journal_leave(Room *room, uint32_t player, LeaveReason reason) {
    buffer_add_varint(&room->entry, player);
    buffer_add_byte(&room->entry, (uint8_t)reason);
    add_to_all(room, ENTRY_LEAVE);
}

void journal_scene(Room *room, const Scene *scene) {
    list_each (journal, &room->journals) {
        scene_write(scene, (*journal)->is_private, &room->entry);
        add_to_one(room, *journal, ENTRY_SCENE);
    }
    list_free(&room->entry);
}

void journal_rename(Room *room, const Player *player) {
    buffer_add_varint(&room->entry, player->id);
    buffer_add_sized_text(&room->entry, player->identity->name);
    add_to_all(room, ENTRY_RENAME);
}

void journal_away(Room *room, const Player *player) {
    buffer_add_varint(&room->entry, player->id);
    buffer_add_byte(&room->entry, player->is_away);
    add_to_all(room, ENTRY_AWAY);
}

void journal_integer_keys(Room *room) {
    add_to_all(room, ENTRY_INTEGER_KEYS);
}

void journal_move(Room *room, const Player *player, uint32_t action) {
    buffer_add_varint(&room->entry, player->id);
    buffer_add_varint(&room->entry, action);
    add_to_all(room, ENTRY_MOVE);
}

void journal_restore(Room *room, const Save *save) {
    list_each (journal, &room->journals) {
        json_write_sized(&room->entry, (*journal)->is_private ? save->private_state : NULL);
        buffer_add(&room->entry, save->bytes.items, save->bytes.count);
        add_to_one(room, *journal, ENTRY_RESTORE);
    }
    list_free(&room->entry);
}
