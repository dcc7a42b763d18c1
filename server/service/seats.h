// What the service knows of a room's players, so that it can find a seat without asking the room.
#pragma once

#include "server/service/state.h"

// `connection` may be NULL.
void seats_note_join(Service *service, HostedRoom *hosted, Connection *connection,
                     const SeatHolder *holder);
void seats_note_leave(Service *service, HostedRoom *hosted, uint32_t player);
// For a room that has come with its players, from the data folder or another daemon.
void seats_note_all(Service *service, HostedRoom *hosted);
void seats_forget_all(Service *service, HostedRoom *hosted);

// Whether it is a player's, and nobody is heard from there.
bool seat_is_away(const Service *service, const HostedRoom *hosted, const Seat *seat, Micros now);

// The replies that its seats have had or are about to, for the room's next daemon.
void seats_write_replies(const Service *service, const HostedRoom *hosted, Buffer *out);
void seats_read_replies(HostedRoom *hosted, Reader in);
