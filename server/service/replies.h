// Answering commands: at once, or once what they changed is on the disk.
#pragma once

#include "server/service/connections.h"
#include "server/service/persistence.h"

// What is needed to answer a command, perhaps much later.
typedef struct {
    Route route;
    json_t *ref; // owned
    ReplyCache
        *seat_replies; // a reference, if a player asked, who may ask again on another connection
    uint64_t request_key, ref_key; // under which the reply to a change is cached, or 0
    bool is_cached_as_running;
    bool awaits_disk; // its success is told only once it is written
    bool starts_stream;
} ReplyTo;

typedef struct {
    ReplyTo to;
    Buffer text;
    uint64_t write; // it is sent once this write of the data folder has succeeded
} HeldReply;

// Set `connections`, and `persistence` if there is a data folder.
typedef struct {
    const Connections *connections;
    Persistence *persistence;
    LIST(HeldReply) held;
    SendCounters sent;
    uint64_t refusals[ERROR_CODE_COUNT];
    Buffer text; // scratch
} Replies;

// Each takes the references in `to`. reply_ok takes that to `results` too, which may be NULL.
void reply_ok(Replies *replies, ReplyTo *to, uint64_t tick, json_t *results);
void reply_refuse(Replies *replies, ReplyTo *to, const Error *error);

// For a message that will not be run, and may not even be readable.
void reply_refuse_unread(Replies *replies, const Route *route, const void *body, size_t length,
                         const Error *error);

// Notes that a command will be answered later, so that a repeat of it is ignored meanwhile.
void reply_defer(const Replies *replies, ReplyTo *to);

// Sets the keys in `to`. If a command with those keys has been run before, it answers again and
// returns true. `seat_replies` may be NULL.
bool reply_if_repeat(Replies *replies, ReplyTo *to, const Connection *connection,
                     const ReplyCache *seat_replies, const void *body, size_t length);

// Whether a change could be stored now. If not, the error is `busy`.
bool replies_can_await_disk(const Replies *replies, Error *error);

// Sends the held replies whose changes have been written.
void replies_release(Replies *replies);

// Those that are still held are never sent.
void replies_free(Replies *replies);
