// What the host tells a room about its players.
#include "server/room/players.h"

#include "server/room/buttons.h"
#include "server/room/deferred.h"
#include "server/room/forces.h"
#include "server/room/roster.h"
#include "server/room/seats.h"

static Player *known_player(const Room *room, uint32_t id) {
    Player *player = roster_player(room, id);
    assert(player);
    return player;
}

bool room_hear_player(Room *room, uint32_t id, Micros now) {
    Player *player = known_player(room, id);
    bool was_away = player->is_away;
    player->identity->heard = later(player->identity->heard, now);
    seats_set_away(room, player, false);
    return was_away;
}

void room_take_ack(Room *room, uint32_t id, uint64_t cursor) {
    Player *player = known_player(room, id);
    player->has_acked = true;
    if (cursor > player->events_acked)
        player->events_acked = cursor;
}

void room_note_events_sent(Room *room, uint32_t id, uint64_t cursor) {
    Player *player = roster_player(room, id);
    if (player && cursor > player->events_sent)
        player->events_sent = cursor;
}

uint32_t room_let_go(Room *room, uint32_t id) {
    Player *player = known_player(room, id);
    uint32_t stale = player->stale_buttons,
             buttons = player->buttons | stale | player->resumed_buttons;
    player->resumed_buttons = 0;
    deferred_drop(room, id);
    forces_let_go(room, player->identity);
    buttons_let_go(room, player);
    player->stale_buttons = stale;
    return buttons;
}

void room_disconnect_player(Room *room, uint32_t id) {
    known_player(room, id)->resumed_buttons = room_let_go(room, id);
    seats_set_away(room, known_player(room, id), true);
}

Micros room_take_time_taken(Room *room, uint32_t id) {
    Player *player = known_player(room, id);
    Micros taken = player->time_taken;
    player->time_taken = 0;
    return taken;
}

bool room_take_lost_forces(Room *room, uint32_t id) {
    ClientIdentity *identity = known_player(room, id)->identity;
    bool has_lost = identity->has_lost_forces;
    identity->has_lost_forces = false;
    return has_lost;
}

void room_prefetch_player(const Room *room, uint32_t id) {
    const Player *player = roster_player(room, id);
    if (!player)
        return;
    memory_prefetch(player, sizeof *player);
    memory_prefetch(player->identity, sizeof *player->identity);
}
