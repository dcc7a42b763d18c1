// The part of a room that only a planned move carries.
#include "server/room/checkpoint.h"
#include "server/room/delivery.h"

static void write_player(const Player *player, Buffer *out) {
    const bool flags[] = {
        player->has_acked,        player->listener.is_admin, player->listener.sees_errors,
        player->listener.referee, player->has_aim,           player->events};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        buffer_add_byte(out, flags[i]);
    buffer_add_varint(out, player->buttons);
    buffer_add_double(out, player->aim.x);
    buffer_add_double(out, player->aim.y);
    buffer_add_varint(out, player->events_acked);
    if (player->events)
        events_save(player->events, out);
}

void room_handoff_write(const Room *room, Buffer *out) {
    buffer_add_word64(out, room->dice.state);
    buffer_add_byte(out, room->has_own_events);
    buffer_add_varint(out, room->events_muted);
    events_save(&room->events, out);
    list_each (player, &room->players)
        write_player(player, out);
}

static void read_player(const Room *room, Player *player, Reader *in) {
    bool has_events,
        *flags[] = {
            &player->has_acked,        &player->listener.is_admin, &player->listener.sees_errors,
            &player->listener.referee, &player->has_aim,           &has_events};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        *flags[i] = read_byte(in);
    player->buttons = read_varint32(in) & ((1U << MAX_ACTIONS) - 1);
    Vec aim = {read_double(in), 0};
    aim.y = read_double(in);
    player->aim = isfinite(aim.x + aim.y) ? aim : player->aim;
    player->events_acked = read_varint(in);
    if (has_events) {
        player->events = memory_zeroed(1, sizeof *player->events);
        player->events->backlog = MAX_EVENT_BACKLOG;
        events_load(player->events, in);
        in->failed |= !room->has_own_events || player->events->last < room->events.last;
    }
    player->resumed_buttons = 0;
    player->events_sent = last_event_of(room, player); // the other daemon may have sent them all
    in->failed |= player->events_acked > player->events_sent;
}

bool room_handoff_read(Room *room, Reader *in) {
    room->dice.state = read_word64(in);
    room->has_own_events = read_byte(in);
    room->events_muted = read_varint32(in) & room->events_wanted;
    events_load(&room->events, in);
    list_each (player, &room->players)
        read_player(room, player, in);
    return !in->failed;
}
