// The replies to a client's latest changes, so that a repeated command is answered and not run
// again. It is counted by reference, since a reply that is put off may outlast the client's seat.
#pragma once

#include <stdint.h>

typedef struct ReplyCache ReplyCache;

typedef struct {
    uint64_t key;
    char *reply; // NULL while the command is still running
} CachedReply;

ReplyCache *reply_cache_create(void);
ReplyCache *reply_cache_retain(ReplyCache *cache);
void reply_cache_release(ReplyCache *cache);

// NULL if there is none.
const CachedReply *reply_cache_find(const ReplyCache *cache, uint64_t key);

// Oldest first. NULL past the last.
const CachedReply *reply_cache_at(const ReplyCache *cache, uint32_t index);

// For a command that was noted as running, and has been refused.
void reply_cache_forget(ReplyCache *cache, uint64_t key);

// Copies `reply`, which may be NULL. A key of 0 is ignored.
void reply_cache_put(ReplyCache *cache, uint64_t key, const char *reply);
