#include "server/service/seats.h"

#include "base/text.h"

void seats_note_join(Service *service, HostedRoom *hosted, Connection *connection,
                     const SeatHolder *holder) {
    uint32_t position = list_seek_id(&hosted->seats, holder->id);
    if (!list_find_id(&hosted->seats, holder->id)) {
        list_insert(&hosted->seats, position, (Seat){*holder, reply_cache_create(), 0});
        json_set_text(service->rooms_by_secret, holder->secret, hosted->name);
    }
    if (!connection)
        return;
    hosted->seats.items[position].connection = connection->id;
    connection->room = hosted;
    connection->player = holder->id;
    connection->buttons = 0;
    text_copy(connection->user, sizeof connection->user, holder->user);
}

static void forget(Service *service, const Seat *seat) {
    json_object_del(service->rooms_by_secret, seat->holder.secret);
    reply_cache_release(seat->replies);
}

void seats_note_leave(Service *service, HostedRoom *hosted, uint32_t player) {
    uint32_t position = list_seek_id(&hosted->seats, player);
    // A player that a recovery evicts has had no seat here.
    if (!list_find_id(&hosted->seats, player))
        return;
    forget(service, &hosted->seats.items[position]);
    list_remove(&hosted->seats, position);
}

void seats_note_all(Service *service, HostedRoom *hosted) {
    const Room *room = runner_room(hosted->runner);
    IndexList ids = {0};
    room_list_players(room, &ids);
    list_each (id, &ids) {
        SeatHolder holder = room_seat_holder(room, *id);
        seats_note_join(service, hosted, NULL, &holder);
    }
    list_free(&ids);
}

void seats_forget_all(Service *service, HostedRoom *hosted) {
    list_each (seat, &hosted->seats)
        forget(service, seat);
    list_free(&hosted->seats);
}
