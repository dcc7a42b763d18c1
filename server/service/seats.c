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
    connection->left_for[0] = '\0';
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

bool seat_is_away(const Service *service, const HostedRoom *hosted, const Seat *seat, Micros now) {
    const Connection *connection = connections_find(&service->connections, seat->connection);
    return seat->holder.is_player &&
           (!connection || connection->room != hosted || now - connection->heard >= AWAY_AFTER);
}

static void write_reply(const Seat *seat, uint64_t key, const char *text, size_t length,
                        Buffer *out) {
    buffer_add_varint(out, seat->holder.id);
    buffer_add_word64(out, key);
    buffer_add_sized(out, text, length);
}

void seats_write_replies(const Service *service, const HostedRoom *hosted, Buffer *out) {
    list_each (seat, &hosted->seats) {
        const CachedReply *cached;
        for (uint32_t i = 0; (cached = reply_cache_at(seat->replies, i)); i++)
            if (cached->reply)
                write_reply(seat, cached->key, cached->reply, strlen(cached->reply), out);
        list_each (held, &service->replies.held)
            if (held->to.seat_replies == seat->replies)
                write_reply(seat, held->to.ref_key, held->text.items, held->text.count, out);
    }
}

void seats_read_replies(HostedRoom *hosted, Reader in) {
    Buffer text = {0};
    while (reader_left(&in) && !in.failed) {
        uint32_t player = read_varint32(&in);
        uint64_t key = read_word64(&in);
        Reader reply = read_sized(&in);
        const Seat *seat = list_find_id(&hosted->seats, player);
        text.count = 0;
        buffer_add(&text, reply.at, reader_left(&reply));
        if (seat && !in.failed)
            reply_cache_put(seat->replies, key, buffer_text(&text));
    }
    list_free(&text);
}
