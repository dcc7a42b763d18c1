#include "server/room/journal.h"

#include "server/room/ops.h"
#include "server/scene/instance_image.h"
#include "server/store/records.h"

void journal_start(Room *room, JournalKind which) {
    room->journals[which] = (Journal){.is_on = true, .tick = room->tick};
}

void journal_stop(Room *room, JournalKind which) {
    list_free(&room->journals[which].entries);
    room->journals[which].is_on = false;
}

// One entry stands for few ticks, so that the work of a journal is bounded by its size.
void journal_mark_time(Room *room, JournalKind which) {
    Journal *journal = &room->journals[which];
    while (journal->is_on && journal->tick < room->tick) {
        uint8_t ticks = room->tick - journal->tick < UINT8_MAX
                            ? (uint8_t)(room->tick - journal->tick)
                            : UINT8_MAX;
        buffer_add(&journal->entries, (const uint8_t[]){ENTRY_TICKS, 1, ticks}, 3);
        journal->tick += ticks;
    }
}

static void add(Room *room, JournalKind which, EntryKind kind, const Buffer *body) {
    journal_mark_time(room, which);
    if (room->journals[which].is_on)
        entry_write(&room->journals[which].entries, kind, body);
}

void journal_add(Room *room, JournalKind which, EntryKind kind, Buffer *body) {
    add(room, which, kind, body);
    body->count = 0;
}

static void add_to_both(Room *room, EntryKind kind) {
    add(room, JOURNAL_DATA, kind, &room->entry);
    journal_add(room, JOURNAL_RECORDING, kind, &room->entry);
}

static bool is_on(const Room *room) {
    return room->journals[JOURNAL_DATA].is_on || room->journals[JOURNAL_RECORDING].is_on;
}

// The rest change nothing that lasts, or have entries of their own.
static bool is_journalled(Op op) {
    return op_table[op].flags & OP_ADMIN && op != OP_TELL && op != OP_EVICT;
}

void journal_command(Room *room, const Command *command) {
    static const char *const private_keys[] = {"token", "password", "ref", "room", "as"};
    if (!is_on(room) || !is_journalled(command->op))
        return;
    json_t *message = command->message ? json_copy(command->message)
                                       : json_pack("{ss}", "op", op_table[command->op].name);
    if (command->clear)
        json_object_set_new(message, "clear", json_true()); // the rules' reset has no message
    for (size_t i = 0; i < COUNT_OF(private_keys); i++)
        json_object_del(message, private_keys[i]);
    json_write(&room->entry, message);
    json_decref(message);
    add_to_both(room, ENTRY_COMMAND);
}

static void write_holder(const Hold *hold, Buffer *out) {
    buffer_add_varint(out, hold->mover);
    buffer_add_byte(out, (uint8_t)hold->kind);
    buffer_add_varint(out, hold->presence->player);
    if (!hold->presence->player)
        buffer_add_word64(out, hold->key);
}

void hold_write(const Hold *hold, Buffer *out) {
    write_holder(hold, out);
    buffer_add_double(out, hold->value.x);
    buffer_add_double(out, hold->value.y);
    buffer_add_varint(out, hold->until == UNTIL_REPLACED ? 0 : hold->until);
    if (hold->presence->player) {
        buffer_add_byte(out, hold->is_on_own);
        return;
    }
    buffer_add_sized_text(out, hold->alias ? hold->alias : hold->presence->name);
    buffer_add_byte(out, hold->presence->heard == FOREVER);
}

void journal_hold(Room *room, const Hold *hold) {
    if (!is_on(room))
        return;
    hold_write(hold, &room->entry);
    add_to_both(room, ENTRY_HOLD);
}

void journal_drop(Room *room, const Hold *hold) {
    write_holder(hold, &room->entry);
    add_to_both(room, ENTRY_DROP);
}

void journal_join(Room *room, const Player *player) {
    for (JournalKind which = 0; which < JOURNAL_KIND_COUNT; which++) {
        buffer_add_sized_text(&room->entry, player->presence->name);
        buffer_add_byte(&room->entry, player->seat == NO_SEAT ? ROLE_SPECTATOR : ROLE_PLAYER);
        buffer_add_sized_text(&room->entry, which == JOURNAL_DATA ? player->secret : "");
        journal_add(room, which, ENTRY_JOIN, &room->entry);
    }
}

void journal_leave(Room *room, uint32_t player, LeaveReason reason) {
    buffer_add_varint(&room->entry, player);
    buffer_add_byte(&room->entry, (uint8_t)reason);
    add_to_both(room, ENTRY_LEAVE);
}

void journal_scene(Room *room, const Scene *scene) {
    for (JournalKind which = 0; which < JOURNAL_KIND_COUNT; which++) {
        scene_write(scene, which == JOURNAL_DATA, &room->entry);
        journal_add(room, which, ENTRY_SCENE, &room->entry);
    }
    list_free(&room->entry);
}

void journal_rename(Room *room, const Player *player) {
    buffer_add_varint(&room->entry, player->id);
    buffer_add_sized_text(&room->entry, player->presence->name);
    add_to_both(room, ENTRY_RENAME);
}

void journal_away(Room *room, const Player *player) {
    buffer_add_varint(&room->entry, player->id);
    buffer_add_byte(&room->entry, player->is_away);
    add_to_both(room, ENTRY_AWAY);
}

void journal_integer_keys(Room *room) {
    add_to_both(room, ENTRY_INTEGER_KEYS);
}

// Applying

// In format 1, a rebuilt scene numbered its geometry from 1 again, and later entries name it so.
static LastIds ids_before_rebuild(const Room *room, uint32_t format) {
    LastIds last = instance_last_ids(room->instance);
    last.geometry = format == 1 ? 0 : last.geometry;
    return last;
}

// Its presence is a player's, or NULL.
static Hold read_holder(const Room *room, Reader *in, uint32_t *player) {
    Hold hold = {.mover = read_varint32(in)};
    uint8_t kind = read_byte(in);
    *player = read_varint32(in);
    hold.key = *player ? KEY_PLAYER | *player : read_word64(in);
    hold.presence = room_player(room, *player) ? room_player(room, *player)->presence : NULL;
    in->failed |= kind >= HOLD_KIND_COUNT || (kind == HOLD_BLOW) != !hold.mover;
    hold.kind = in->failed ? HOLD_PUSH : (HoldKind)kind;
    return hold;
}

bool hold_restore(Room *room, Reader *in, uint32_t format, Micros now) {
    uint32_t player = 0;
    Hold hold = read_holder(room, in, &player);
    hold.value.x = read_double(in);
    hold.value.y = read_double(in);
    hold.until = read_varint(in);
    hold.until = hold.until ? hold.until : UNTIL_REPLACED;
    in->failed |= !(vec_length(hold.value) <= 2 * MAX_FORCE);
    hold.is_on_own = player && format >= 2 && read_byte(in);
    if (player)
        return hold.presence && !in->failed && holds_put(&room->holds, hold, &(Error){0});
    Name name;
    read_sized_text(in, name, sizeof name);
    hold.presence = presence_create(hold.key, name, read_byte(in) ? FOREVER : now);
    bool held = !in->failed && holds_put(&room->holds, hold, &(Error){0});
    presence_release(hold.presence);
    return held;
}

static bool apply_command(Room *room, Reader *in, uint32_t format, Micros now) {
    json_t *message = json_loadb((const char *)in->at, reader_left(in), 0, NULL),
           *reply = json_object();
    Command command = {0};
    Error error;
    in->failed |=
        !message || !command_parse(message, &command, &error) || !is_journalled(command.op);
    bool done = !in->failed;
    if (done && command.op == OP_RESET && format == 1)
        done = room_rebuild(room, room->instance->scene, ids_before_rebuild(room, format), &error);
    else if (done)
        done = room_execute(room, &(Actor){NULL, true, now}, &command, reply, &error);
    command_free(&command);
    json_decref(message);
    json_decref(reply);
    return done;
}

static bool apply_join(Room *room, Reader *in, Micros now) {
    Command command = command_defaults(OP_JOIN);
    ResumeSecret secret;
    read_sized_text(in, command.name, sizeof command.name);
    command.role = read_byte(in) ? ROLE_SPECTATOR : ROLE_PLAYER;
    read_sized_text(in, secret, sizeof secret);
    Player *player =
        in->failed ? NULL : room_join(room, &(Actor){.now = now}, &command, secret, &(Error){0});
    if (player)
        player->has_acked = true;
    return player;
}

static bool apply_leave(Room *room, Reader *in) {
    const Player *player = room_player(room, read_varint32(in));
    uint8_t reason = read_byte(in);
    in->failed |= reason > LEAVE_EVICTED;
    if (player && !in->failed)
        room_leave(room, player->id, (LeaveReason)reason);
    return player;
}

static bool apply_rename(Room *room, Reader *in) {
    Player *player = room_player(room, read_varint32(in));
    Name name;
    read_sized_text(in, name, sizeof name);
    if (player && !in->failed)
        room_rename(room, player, name);
    return player;
}

static bool apply_away(Room *room, Reader *in) {
    Player *player = room_player(room, read_varint32(in));
    if (player)
        room_set_away(room, player, read_byte(in));
    return player;
}

static bool apply_scene(Room *room, Reader *in, uint32_t format) {
    Scene *scene = scene_read(in);
    in->failed |= !scene;
    bool taken =
        scene && room_take_scene(room, scene, ids_before_rebuild(room, format), &(Error){0});
    scene_release(scene);
    // It may have begun an epoch, and the next must be a new one.
    room->epoch++;
    return taken;
}

static bool apply(Room *room, uint8_t kind, Reader *in, uint32_t format, Micros now) {
    Hold hold;
    switch (kind) {
    case ENTRY_TICKS:
        for (uint8_t ticks = read_byte(in); ticks; ticks--)
            room_advance(room);
        return true;
    case ENTRY_COMMAND: return apply_command(room, in, format, now);
    case ENTRY_HOLD: return hold_restore(room, in, format, now);
    case ENTRY_DROP:
        hold = read_holder(room, in, &(uint32_t){0});
        holds_drop(&room->holds, room->instance, &hold);
        return true;
    case ENTRY_JOIN: return apply_join(room, in, now);
    case ENTRY_LEAVE: return apply_leave(room, in);
    case ENTRY_SCENE: return apply_scene(room, in, format);
    case ENTRY_RENAME: return apply_rename(room, in);
    case ENTRY_AWAY: return apply_away(room, in);
    case ENTRY_INTEGER_KEYS: return room->has_integer_keys = true;
    default: in->failed |= kind < ENTRY_HASH; return true;
    }
}

bool journal_apply(Room *room, Reader *in, uint32_t format, Micros now) {
    uint8_t kind = read_byte(in);
    Reader body = read_sized(in);
    bool done = !in->failed && apply(room, kind, &body, format, now);
    in->failed |= body.failed;
    // Nobody is there to hear of any of it.
    room->departures.count = 0;
    events_drop_until(&room->events, room->events.last);
    return done && !in->failed;
}
