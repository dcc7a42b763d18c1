// Letters on their way to a room, and what the senders have there.
#pragma once

#include "server/service/state.h"

// Whether another letter of that kind may go now. If not, the sender is woken once one may.
bool mailbox_has_room(const HostedRoom *hosted, const Connection *connection, LetterKind kind);

// The room owns nothing of a letter: it is freed when it comes back. `connection` may be NULL.
void mailbox_post(Service *service, HostedRoom *hosted, Connection *connection, Letter letter);

// Takes over the ticket.
void mailbox_post_ticket(Service *service, HostedRoom *hosted, Connection *connection,
                         Ticket *ticket);
// The ticket is the caller's again.
void mailbox_take_ticket(HostedRoom *hosted, Ticket *ticket);

// From the one call to the other, the connection's messages wait, as they do behind a join.
void mailbox_hold(Connection *connection);
void mailbox_release(Service *service, Connection *connection);

// Fills the turn with the letters whose senders are within their shares.
void mailbox_hand_over(Service *service, HostedRoom *hosted, Micros now);

// Charges the senders of the letters that the room has read, and puts the rest back.
void mailbox_take_back(Service *service, HostedRoom *hosted);

// For a room that will read no more. Its tickets are the caller's.
void mailbox_clear(Service *service, HostedRoom *hosted);

// Sends its errand's reply or error, and frees it.
void ticket_answer(Service *service, Ticket *ticket);
void ticket_free(Ticket *ticket);
