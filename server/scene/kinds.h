// A scene's kinds: named sets of keys that a mover, a wall, a zone, a link or another kind starts
// from.
#pragma once

#include "server/scene/scene.h"

enum { MAX_KIND_DEPTH = 16 };

// A thing's keys, after those of its kind, after those of that one's kind, and so on.
typedef struct {
    json_t *sets[MAX_KIND_DEPTH + 1];
    uint32_t count;
} KeyChain;

bool kinds_resolve(const Scene *scene, json_t *keys, KeyChain *chain, Error *error);

// Sets the error for a name that is not among a scene's `kinds`. Returns false.
bool kinds_refuse(json_t *kinds, const char *given, Error *error);

// The position from 1 of the last set that has a key, or 0.
uint32_t chain_rank(const KeyChain *chain, const char *key);

// The value that the chain gives a key, or NULL.
json_t *chain_get(const KeyChain *chain, const char *key);

// Says that an error is at that key. Returns false.
bool chain_locate(const KeyChain *chain, const char *key, Error *error);

// As schema_read, for each set in turn.
bool chain_read(const KeyChain *chain, const Schema *schema, void *to, Layers *layers,
                Error *error);
