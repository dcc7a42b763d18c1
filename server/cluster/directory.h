// A daemon's copy of the cluster's directory, as of its last exchange with Redis.
#pragma once

#include "base/clock.h"
#include "proto/schema/command.h"

// A daemon that has a lease.
typedef struct {
    uint32_t id;                // its fencing number, which it loses with its lease
    json_t *record;             // as it describes itself
    bool is_quiet;              // its lease has not been renewed for a while
    double rooms, players, cpu; // of its listings
} Node;

// A room, wherever it is.
typedef struct {
    Name name;
    uint32_t node;  // its owner, which may be dead
    json_t *record; // as its owner describes it; NULL while the name is only reserved
    bool is_marked; // for the directory's user

    // From the record
    const char *scene, *code;
    uint32_t kind; // a hash of its scene and its params
    uint32_t taken, max_players;
    double cpu;
    bool is_match, takes_newcomers, is_in_use;
    bool needs_scene; // only a daemon that was started with its scene may run it
} Listing;

// A client that has been sent to a daemon, for a seat or for a new room, and has yet to get there.
typedef struct {
    Name id, room;
    uint32_t node;
    uint32_t client; // a hash of its command
    uint32_t kind;   // of the scene and params in which it wants a seat; 0 for a room of its own
    bool opens;      // a room is to be opened for it
    Micros seen;
} Referral;

typedef LIST(Listing) Listings;
typedef LIST(Referral) Referrals;

// Zero it to start.
typedef struct {
    LIST(Node) nodes;  // by id
    Listings listings; // by name
    Referrals referrals;
    json_t *closed; // has the names of the standing rooms that were closed
} Directory;

void directory_clear(Directory *directory);

// Takes one entry, which is removed if `value` is empty. One that is malformed is passed over.
void directory_apply(Directory *directory, const char *key, Reader value, Micros now);
// Adds up each node's listings.
void directory_recount(Directory *directory);
// Counts a room as a node's, until the next recount.
void node_add_listing(Node *node, const Listing *listing);

// What its rooms take of each of its threads, roughly. It rises before they have had time to.
double node_load(const Node *node);
bool node_is_draining(const Node *node);
bool node_takes_rooms(const Node *node);

// These are NULL if there is none, and last until the next entry is applied.
Node *directory_node(const Directory *directory, uint32_t id);
Listing *directory_listing(const Directory *directory, const char *name);

json_t *referral_describe(const Referral *referral);
