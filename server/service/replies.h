// Answering commands: at once, or once what they changed is on the disk.
#pragma once

#include "server/service/connections.h"
#include "server/service/persistence.h"

// What is needed to answer a command, perhaps much later.
typedef struct {
    Route route;
    ReplyCache *seat_replies;      // a reference, if a player asked, who may resume and ask again
    uint64_t request_key, ref_key; // under which the reply to a change is cached, or 0
    bool awaits_disk;              // its success is told only once it is written
    bool starts_stream;
    const HostedRoom *room; // that ran it; only to compare
    json_t *whereabouts;    // a reference, for the error `moved`
} ReplyTo;

typedef struct {
    ReplyTo to;
    Buffer text;
    uint64_t write; // it is sent once this write to the store has succeeded
} HeldReply;

// Set `connections`, and `persistence` if rooms are kept.
typedef struct {
    const Connections *connections;
    Persistence *persistence;
    LIST(HeldReply) held;
    IndexList welcomed; // the connections whose joins have been answered, for the caller to empty
    SendCounters sent;
    uint64_t refusals[ERROR_CODE_COUNT];
    Buffer text; // scratch
} Replies;

// Each takes the reference in `to`. reply_ok may take over the text.
void reply_ok(Replies *replies, ReplyTo *to, Buffer *text);
void reply_refuse(Replies *replies, ReplyTo *to, json_t *ref, const Error *error);
void reply_abandon(ReplyTo *to);

// For a message that will not be run, and may not even be readable.
void reply_refuse_unread(Replies *replies, const Route *route, const void *body, size_t length,
                         const Error *error);

// Notes that a command will be answered later, so that a repeat of it is ignored meanwhile.
void reply_defer(const Replies *replies, const ReplyTo *to);

typedef enum { REPEAT_NONE, REPEAT_RUNNING, REPEAT_ANSWERED } Repeat;

// Sets the keys in `to`. If a command with those keys has been run before, it answers again.
// `ref` and `seat_replies` may be NULL.
Repeat reply_if_repeat(Replies *replies, ReplyTo *to, const json_t *ref,
                       const Connection *connection, const ReplyCache *seat_replies,
                       const void *body, size_t length);

// Whether a change could be stored now. If not, the error is `busy`.
bool replies_can_await_disk(const Replies *replies, Error *error);

// Sends the held replies whose changes have been written.
void replies_release(Replies *replies);

// For changes that will never be stored: those in one room or, with NULL, all.
void replies_withdraw(Replies *replies, const HostedRoom *room, const char *why);
// The error for such a change in that write: `busy`, unless the store may have taken it after all.
Error replies_withdrawal(const Replies *replies, uint64_t write, const char *why);

// Those that are still held are never sent.
void replies_free(Replies *replies);
