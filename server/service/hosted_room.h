// A room, as the service holds it. While the room is away on a thread, the service has only what
// its last turn told.
#pragma once

#include "server/replay/recording_writer.h"
#include "server/runner/runner.h"
#include "server/service/replies.h"

typedef struct {
    SeatHolder holder;
    ReplyCache *replies;
    uint32_t connection; // the last that it had in this run, or 0
} Seat;

// A command that has gone to a room, or to the database.
typedef struct Ticket {
    Errand errand; // first, so that the room's answer can find the rest
    ReplyTo reply_to;
    uint64_t read_key;  // of a read that has a ref: its text and its request id, hashed
    uint64_t tick;      // for a reply that its room does not write
    bool is_quick_join; // any other room of its scene would do as well
    bool holds_connection;
    bool missed_news; // its user was banned or changed while it was on its way
} Ticket;

struct HostedRoom {
    Job job; // first, so that its thread can find the rest

    // The thread's, while the room is away
    Runner *runner;
    RoomTurn turn;
    RecordingWriter *recording; // if it is to be brought up to date in this turn
    bool takes_image;
    RoomImage image;
    Clock clock;
    Micros took;

    // Always the service's
    Name name;
    bool is_away;
    bool is_open;    // it has been built
    bool is_closing; // nothing more is sent to it, and nobody can find it
    RoomSetup setup;
    uint32_t seats_promised; // to the joins among its tickets
    Micros empty_since;      // FOREVER while a seat is held
    // Of a match that was begun in this run
    User opener;
    uint32_t opener_source;
    Letters inbox;
    size_t inbox_bytes;
    LIST(Ticket *) tickets; // that it has yet to answer
    Micros due, left;       // when it should next go, and when it last did
    bool is_slow;           // its ticks are long
    Micros stall;           // that it has yet to be told of
    RoomSummary summary;
    LIST(Seat) seats;   // by id
    StoredRoom *stored; // NULL without a data folder
    Logger log;

    Micros time_spent, time_at_tidy; // on its turns, and on sending what they gave
    double cpu_share;                // of a core, lately
    uint64_t bounds[BOUND_COUNT];    // how often each was hit
};

// The cache of a joined connection's player. NULL for a connection that has not joined.
static inline ReplyCache *seat_replies_of(const Connection *connection) {
    return connection->room ? list_find_id(&connection->room->seats, connection->player)->replies
                            : NULL;
}
