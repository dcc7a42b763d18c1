// Whoever holds a force in a room: a player, the rules, or a connection that has not joined. It is
// counted by reference, since a force with a time limit outlasts the client that gave it.
#pragma once

#include "base/clock.h"
#include "base/memory.h"
#include "physics/defs.h"

typedef struct {
    uint32_t references;
    uint32_t player; // or 0
    uint64_t key;    // tells its forces from others'
    Name name;
    Micros heard; // FOREVER for the rules, whose forces never lapse
    uint32_t hold_count;
    bool has_lost_forces; // other than by ending them itself
} ClientIdentity;

// The top bits of a key say what kind of client it stands for.
#define KEY_CONNECTION ((uint64_t)1 << 60)
#define KEY_PLAYER ((uint64_t)2 << 60)
#define KEY_RULES ((uint64_t)3 << 60)
#define KEY_NAMED ((uint64_t)8 << 60) // a name given with `as`

ClientIdentity *identity_create(uint64_t key, const char *name, Micros heard);
ClientIdentity *identity_for_player(uint32_t player, const char *name, Micros heard);
ClientIdentity *identity_retain(ClientIdentity *identity);
void identity_release(ClientIdentity *identity);

// In the order of their keys. The list holds a reference to each.
typedef LIST(ClientIdentity *) ClientIdentities;

ClientIdentity *identities_find(const ClientIdentities *list, uint64_t key);

// Takes the reference. Its key must be new to the list.
void identities_add(ClientIdentities *list, ClientIdentity *identity);

// Drops those that hold no force.
void identities_prune(ClientIdentities *list);
