// The same world must give the same bits from every compiler and processor. A change to the engine
// that moves this hash is allowed; a build that differs from the others is not.
#include <inttypes.h>
#include <stdio.h>

#include "tests/unit/random_world.h"

#define GOLDEN_HASH 0xe583283c90ea4777U

static bool check(WorldOptions options) {
    World *world = busy_world(2026, options);
    Random random = {7};
    for (int tick = 0; tick < 900; tick++) {
        uint32_t id = 1 + random_below(&random, 100);
        if (tick < 400)
            world_set_push(world, id,
                           tick % 4 ? (Vec){0, 0} : vec_scale(random_in_disc(&random), 300));
        if (tick == 200)
            world_remove_mover(world, 120);
        world_step(world);
        world_reports(world)->count = 0;
    }
    uint64_t hash = world_hash(world);
    printf("  %-6s %016" PRIx64 "%s\n", world_kernel_name(world), hash,
           hash == GOLDEN_HASH ? "" : " is not the golden hash");
    world_destroy(world);
    return hash == GOLDEN_HASH;
}

int main(void) {
    bool scalar = check((WorldOptions){.scalar = true}), chosen = check((WorldOptions){0});
    return !scalar || !chosen;
}
