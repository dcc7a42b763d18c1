// The commands about users, and what follows in the rooms from a change to one.
#pragma once

#include "server/service/state.h"

// Whether the database can take a client's request now. If not, the error is `busy`.
bool users_can_be_asked(const Service *service, Op op, Error *error);

// Each takes over a ticket whose errand names the user, and answers it once the database has.
void users_run_command(Service *service, Ticket *ticket);
// For a join, which then goes on to its room. The connection's later commands wait meanwhile.
void users_look_up(Service *service, Connection *connection, Ticket *ticket);

// Takes over a request that a room's rules have made.
void users_take_request(Service *service, HostedRoom *hosted, AccountRequest request);

// Gives a room from the data folder its players' profiles, and evicts those that are banned.
bool users_restore(Database *database, Room *room, Error *error);

// Has the room evict the user, if it turns out that they are banned.
void users_check_ban(Service *service, HostedRoom *hosted, const char *user);
