#include "server/scene/world_hash.h"

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

static void update(void *state, const void *bytes, size_t length) {
    XXH64_update(state, bytes, length);
}

uint64_t world_hash(const World *world) {
    XXH64_state_t state;
    XXH64_reset(&state, 0);
    world_digest(world, update, &state);
    return XXH64_digest(&state);
}
