// A client as a room knows it: a player, or a connection that has not joined. It is shared, since
// the forces that it holds may outlast it.
#pragma once

#include "base/clock.h"
#include "proto/schema/command.h"

typedef struct {
    uint64_t key;
    char *reply; // NULL while the command is still running
} Memo;

typedef struct {
    uint32_t references;
    uint64_t key;    // tells its forces from others'
    uint32_t player; // or 0
    Name name;
    Micros heard;
    uint32_t hold_count;
    bool lapsed;      // it lost a force by silence
    LIST(Memo) memos; // its latest changes, and any that are still running, oldest first
} Presence;

// The top bits of a key.
#define KEY_CONNECTION ((uint64_t)1 << 60)
#define KEY_PLAYER ((uint64_t)2 << 60)
#define KEY_RULES ((uint64_t)3 << 60)
#define KEY_NAMED ((uint64_t)8 << 60)

Presence *presence_create(uint64_t key, const char *name, Micros now);
Presence *presence_for_player(uint32_t player, const char *name, Micros now);
Presence *presence_retain(Presence *presence);
void presence_release(Presence *presence);

// Drops the memos, for one that has gone.
void presence_forget(Presence *presence);

const Memo *presence_recall(const Presence *presence, uint64_t key);
void presence_remember(Presence *presence, uint64_t key, const char *reply);
