// A join's way to its room: who it is from, and which room it is for.
#pragma once

#include "server/service/state.h"

// Checks all that needs neither the database nor a room, and finds the user or makes a guest.
bool joins_identify(Service *service, Connection *connection, Ticket *ticket);

// Takes over the ticket, and sends it to the room that it asks for or refuses it.
void joins_place(Service *service, Ticket *ticket);

// Whether a room refused a quick join only because it had filled or locked meanwhile.
bool joins_was_misplaced(const HostedRoom *hosted, const Ticket *ticket);

// Sets the user that an identity stands for.
bool joins_verify(const Service *service, const json_t *identity, User user, Error *error);
