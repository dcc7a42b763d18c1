#include "server/room/hold_format.h"

#include "server/room/roster.h"

void holder_write(const Hold *hold, Buffer *out) {
    buffer_add_varint(out, hold->mover);
    buffer_add_byte(out, (uint8_t)hold->kind);
    buffer_add_varint(out, hold->identity->player);
    if (!hold->identity->player)
        buffer_add_word64(out, hold->key);
}

Hold holder_read(const Room *room, Reader *in, uint32_t *player) {
    Hold hold = {.mover = read_varint32(in)};
    uint8_t kind = read_byte(in);
    *player = read_varint32(in);
    hold.key = *player ? KEY_PLAYER | *player : read_word64(in);
    hold.identity = roster_player(room, *player) ? roster_player(room, *player)->identity : NULL;
    in->failed |= kind >= HOLD_KIND_COUNT || (kind == HOLD_BLOW) != !hold.mover;
    hold.kind = in->failed ? HOLD_PUSH : (HoldKind)kind;
    return hold;
}

void hold_write(const Hold *hold, Buffer *out) {
    holder_write(hold, out);
    buffer_add_double(out, hold->value.x);
    buffer_add_double(out, hold->value.y);
    buffer_add_varint(out, hold->until == UNTIL_REPLACED ? 0 : hold->until);
    bool is_off_centre = !vec_is_zero(hold->point) || hold->torque != 0;
    buffer_add_byte(out, is_off_centre);
    if (is_off_centre) {
        buffer_add_double(out, hold->point.x);
        buffer_add_double(out, hold->point.y);
        buffer_add_double(out, hold->torque);
    }
    if (hold->identity->player) {
        buffer_add_byte(out, hold->is_on_own);
        return;
    }
    buffer_add_sized_text(out, hold->alias ? hold->alias : hold->identity->name);
    buffer_add_byte(out, hold->identity->heard == FOREVER);
}

bool hold_restore(Room *room, Reader *in, uint32_t format, Micros now) {
    uint32_t player = 0;
    Hold hold = holder_read(room, in, &player);
    hold.value.x = read_double(in);
    hold.value.y = read_double(in);
    hold.until = read_varint(in);
    hold.until = hold.until ? hold.until : UNTIL_REPLACED;
    if (format >= 2 && read_byte(in)) {
        hold.point.x = read_double(in);
        hold.point.y = read_double(in);
        hold.torque = read_double(in);
    }
    in->failed |= !(vec_length(hold.value) <= 2 * MAX_FORCE &&
                    vec_length(hold.point) <= 2 * MAX_RADIUS && fabs(hold.torque) <= MAX_TORQUE);
    hold.is_on_own = player && format >= 2 && read_byte(in);
    if (player)
        return hold.identity && !in->failed && holds_put(&room->holds, hold, &(Error){0});
    Name name;
    read_sized_text(in, name, sizeof name);
    hold.identity = identity_create(hold.key, name, read_byte(in) ? FOREVER : now);
    bool held = !in->failed && holds_put(&room->holds, hold, &(Error){0});
    identity_release(hold.identity);
    return held;
}

void holds_write(const Room *room, bool with_players, Buffer *out) {
    uint32_t count = 0;
    list_each (hold, &room->holds)
        count += with_players || !hold->identity->player;
    buffer_add_varint(out, count);
    list_each (hold, &room->holds) {
        if (!with_players && hold->identity->player)
            continue;
        hold_write(hold, out);
        buffer_add_double(out, hold->applied.x);
        buffer_add_double(out, hold->applied.y);
    }
}

// They are stored in their order, so each goes to the end.
void holds_read(Room *room, Reader *in, uint32_t format, Micros now) {
    for (uint32_t count = read_varint32(in); count && !in->failed; count--) {
        in->failed |= !hold_restore(room, in, format, now);
        Vec applied = {read_double(in), 0};
        applied.y = read_double(in);
        in->failed |= !(vec_length(applied) <= 1e6 * MAX_FORCE);
        if (!in->failed)
            room->holds.items[room->holds.count - 1].applied = applied;
    }
}
