// Makes the changes that a journal's entries stand for.
#include "server/room/buttons.h"
#include "server/room/hold_format.h"
#include "server/room/journal_write.h"
#include "server/room/live.h"
#include "server/room/rebuild.h"
#include "server/room/roster.h"
#include "server/room/saves.h"
#include "server/room/seats.h"
#include "server/scene/instance_image.h"

// In format 1, a rebuilt scene numbered its geometry from 1 again, and later entries name it so.
static LastIds ids_before_rebuild(const Room *room, uint32_t format) {
    LastIds last = instance_last_ids(room->instance);
    last.geometry = format == 1 ? 0 : last.geometry;
    return last;
}

static bool apply_command(Room *room, Reader *in, uint32_t format, Micros now) {
    json_t *message = json_loadb((const char *)in->at, reader_left(in), 0, NULL),
           *reply = json_object();
    Command command = {0};
    Error error;
    in->failed |= !message || !command_parse(message, &command, &error) ||
                  !journal_takes(command.op) || !room_runs(command.op);
    bool done = !in->failed;
    if (done && command.op == OP_RESET && format == 1)
        done = room_rebuild(room, room->instance->scene, UNSET, ids_before_rebuild(room, format),
                            &error);
    else if (done)
        done = room_execute(room, &(Actor){ACTOR_JOURNAL, .admin = true, .now = now}, &command,
                            reply, &error);
    command_free(&command);
    json_decref(message);
    json_decref(reply);
    return done;
}

static bool apply_join(Room *room, Reader *in, uint32_t format, Micros now) {
    Command command = command_defaults(OP_JOIN);
    Applicant applicant = {0};
    Admission admission = {.seat = NO_SEAT};
    read_sized_text(in, command.name, sizeof command.name);
    command.role = read_byte(in) ? ROLE_SPECTATOR : ROLE_PLAYER;
    read_sized_text(in, applicant.secret, sizeof applicant.secret);
    if (format >= 3) {
        admission.seat = read_varint32(in) - 1;
        read_sized_text(in, applicant.user, sizeof applicant.user);
        read_sized_text(in, admission.team, sizeof admission.team);
    }
    in->failed |= room->players.count == MAX_PLAYERS || room->last_player >= INT32_MAX ||
                  (admission.seat != NO_SEAT &&
                   (admission.seat >= MAX_PLAYERS || seats_is_taken(room, admission.seat)));
    Player *player = in->failed ? NULL
                                : seats_add(room, &(Actor){.now = now, .applicant = &applicant},
                                            &command, &admission, &(Error){0});
    if (player)
        player->has_acked = true;
    return player;
}

static bool apply_leave(Room *room, Reader *in) {
    const Player *player = roster_player(room, read_varint32(in));
    uint8_t reason = read_byte(in);
    in->failed |= reason > LEAVE_EVICTED;
    if (player && !in->failed)
        seats_leave(room, player->id, (LeaveReason)reason);
    return player;
}

static bool apply_rename(Room *room, Reader *in) {
    Player *player = roster_player(room, read_varint32(in));
    Name name;
    read_sized_text(in, name, sizeof name);
    if (player && !in->failed)
        seats_rename(room, player, name);
    return player;
}

static bool apply_away(Room *room, Reader *in) {
    Player *player = roster_player(room, read_varint32(in));
    if (player)
        seats_set_away(room, player, read_byte(in));
    return player;
}

static bool apply_move(Room *room, Reader *in) {
    Player *player = roster_player(room, read_varint32(in));
    uint32_t action = read_varint32(in);
    in->failed |= action >= MAX_ACTIONS;
    if (player && !in->failed)
        buttons_make_move(room, player, action);
    return player;
}

static bool apply_scene(Room *room, Reader *in, uint32_t format) {
    Scene *scene = scene_read(in, format);
    in->failed |= !scene;
    bool taken =
        scene && room_change_scene(room, scene, ids_before_rebuild(room, format), &(Error){0});
    scene_release(scene);
    // The reload may have begun an epoch, and the one after this recovery must differ from it.
    room->epoch++;
    return taken;
}

static bool apply_restore(Room *room, Reader *in, uint32_t format, Micros now) {
    json_t *private_state = json_read_sized(in);
    in->failed |= !saves_apply(room, in, format, private_state, now);
    room->epoch++;
    return true;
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
        hold = holder_read(room, in, &(uint32_t){0});
        holds_drop(&room->holds, room->instance, &hold);
        return true;
    case ENTRY_JOIN: return apply_join(room, in, format, now);
    case ENTRY_LEAVE: return apply_leave(room, in);
    case ENTRY_SCENE: return apply_scene(room, in, format);
    case ENTRY_RENAME: return apply_rename(room, in);
    case ENTRY_AWAY: return apply_away(room, in);
    case ENTRY_MOVE: return apply_move(room, in);
    case ENTRY_RESTORE: return apply_restore(room, in, format, now);
    case ENTRY_INTEGER_KEYS: return room->has_integer_keys = true;
    default: in->failed |= kind < ENTRY_HASH; return true;
    }
}

bool room_apply_entry(Room *room, Reader *in, uint32_t format, Micros now) {
    uint8_t kind = read_byte(in);
    Reader body = read_sized(in);
    bool done = !in->failed && apply(room, kind, &body, format, now);
    in->failed |= body.failed;
    // No client is connected, so there is nobody to tell.
    room_output_free(&room->output);
    events_clear(&room->events);
    return done && !in->failed;
}
