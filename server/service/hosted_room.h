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

    // In a cluster
    Micros parked_at; // when it first waited for the directory, or 0
    uint64_t awaited_exchange;
    bool is_decided;  // it has its error, and waits only for its referral to be published
    bool is_referred; // another daemon has sent it here, so it goes no further
    Name promised_room;
} Ticket;

typedef LIST(Ticket *) Tickets;

// Of a room that is moving to another daemon. Once it is packed, it takes no more turns.
typedef enum { PASSAGE_NONE, PASSAGE_PACKING, PASSAGE_PACKED, PASSAGE_SENT } Passage;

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
    bool is_open;            // it has been built
    bool is_closing;         // nothing more is sent to it, and nobody can find it
    uint32_t seats_promised; // to the joins among its tickets
    RoomSetup setup;
    Micros empty_since; // FOREVER while a seat is held
    // Of a match that was begun in this run
    User opener;
    uint32_t opener_source;
    Letters inbox;
    size_t inbox_bytes;
    Tickets tickets;  // that it has yet to answer
    Micros due, left; // when it should next go, and when it last did
    Micros stall;     // that it has yet to be told of
    RoomSummary summary;
    LIST(Seat) seats;   // by id
    StoredRoom *stored; // NULL if it is not kept
    Logger log;

    // As slowness.c judges it
    bool is_slow, was_slow_to_start;
    uint32_t first_turns;
    TokenBucket slow_turns;
    Micros tick_time; // the last

    uint32_t account_requests; // that have yet to be run
    TokenBucket warnings;
    Micros time_spent, time_at_tidy; // on its turns, and on sending what they gave
    double cpu_share;                // of a core, lately
    uint64_t bounds[BOUND_COUNT];    // how often each was hit

    // In a cluster
    bool needs_scene; // as in its Listing
    Passage passage;
    uint32_t heir;

    struct {
        uint64_t fingerprint;
        uint32_t away; // a hash of the seats that are
        Micros until;
    } listed;
};

// The cache of a joined connection's player. NULL for a connection that has not joined.
static inline ReplyCache *seat_replies_of(const Connection *connection) {
    return connection->room ? list_find_id(&connection->room->seats, connection->player)->replies
                            : NULL;
}

static inline bool command_is_about_the_daemon(const Command *command) {
    Op op = command->op;
    return op == OP_HELLO || op == OP_ROOMS || op == OP_STATS || op == OP_NODES || op == OP_DRAIN;
}

// An op on a user goes to a room only to learn which user a player is.
static inline bool command_is_for_the_database(const Command *command) {
    return op_table[command->op].flags & OP_ACCOUNT && !ref_is_given(&command->player);
}
