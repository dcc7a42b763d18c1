// What the files that implement session.h share.
#pragma once

#include "client/lib/session.h"

#define RETRY_SEND_AFTER (100 * MILLISECOND)

// Even a room at rest sends two snapshots a second.
#define GIVE_UP_AFTER (1500 * MILLISECOND)

// session_requests.c

// Sends, in order, the requests that are new or overdue and may go. Returns when the next is due.
Micros session_send_requests(Session *session, Micros now);

// session_inputs.c

// Returns whether the transport took it.
bool session_send_input(Session *session, Micros now);

// session_seat.c

void session_start_joining(Session *session, Micros when);
void session_take_join_reply(Session *session, json_t *reply, Micros now);
void session_take_farewell(Session *session, json_t *farewell, Micros now);

// For a `view` that has succeeded. Each join has to give it again.
void session_note_view(Session *session, const Unanswered *request);

// Sends the join or the input that is due. Returns when it next must be called.
Micros session_keep_seat(Session *session, Micros now);
