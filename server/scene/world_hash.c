#include "server/scene/world_hash.h"

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

static void update(void *state, const void *bytes, size_t length) {
    XXH64_update(state, bytes, length);
}

static uint64_t hash(const World *world, bool by_id) {
    XXH64_state_t state;
    XXH64_reset(&state, 0);
    world_digest(world, by_id, update, &state);
    return XXH64_digest(&state);
}

uint64_t world_hash(const World *world) {
    return hash(world, false);
}

uint64_t world_hash_by_id(const World *world) {
    return hash(world, true);
}
