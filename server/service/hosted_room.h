// A room, as the service holds it. While the room is away on a thread, the service has only what
// its last turn told.
#pragma once

#include "server/replay/recording_writer.h"
#include "server/runner/runner.h"
#include "server/service/replies.h"

// It lasts from a player's first join in this run until the player leaves.
typedef struct {
    uint32_t id; // the player's
    ReplyCache *replies;
} Seat;

// A command that has gone to a room.
typedef struct Ticket {
    Errand errand; // first, so that the room's answer can find the rest
    ReplyTo reply_to;
    uint64_t read_key; // of a read that has a ref: its text and its request id, hashed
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
    bool is_open; // it has been built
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
