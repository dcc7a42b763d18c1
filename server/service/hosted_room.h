// A room, with what the service keeps beside it: its clock, its streams, and where its players are.
#pragma once

#include "server/service/pace.h"
#include "server/service/replies.h"

// It lasts from a player's first join in this run until the player leaves.
typedef struct {
    uint32_t id;         // the player's
    uint32_t connection; // the one that joined last, which may have gone since
    ReplyCache *replies;
} Seat;

typedef struct {
    ReplyTo reply_to;
    uint32_t ticks, ticks_left;
} PendingStep;

struct HostedRoom {
    Room *room;
    Broadcast *broadcast;
    LIST(Seat) seats; // by id
    IndexList
        guests; // in rising order: the connections that hold forces here without having joined

    Pace pace;
    Micros rest_until;   // after a long tick, to let other rooms have a turn
    Micros last_dropped; // when it last gave up time; 0 while it keeps up
    uint64_t dropped_ticks;
    LIST(PendingStep) steps;
};

// The cache of a joined connection's player. NULL for a connection that has not joined.
static inline ReplyCache *seat_replies_of(const Connection *connection) {
    const HostedRoom *hosted = connection->member.room;
    return hosted ? list_find_id(&hosted->seats, connection->member.player)->replies : NULL;
}
