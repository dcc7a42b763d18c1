// The same world must give the same bits from every compiler and processor. A change to the engine
// that moves this hash is allowed; a build that differs from the others is not.
#include <inttypes.h>
#include <stdio.h>

#include "proto/wire/forecast.h"
#include "server/scene/world_hash.h"
#include "tests/unit/random_world.h"

#define GOLDEN_HASH 0xbadce7ae8e69e6e4U
#define RIGID_HASH 0xa2febd550b66368eU
#define THRONG_HASH 0xa7fa1c7665b9a00cU

// Forecasts are part of the wire format, so this one must never move.
#define FORECAST_HASH 0x745add2ae6556f2dU

static bool check(World *world, int ticks, uint64_t golden) {
    Random random = {7};
    for (int tick = 0; tick < ticks; tick++) {
        uint32_t id = 1 + random_below(&random, 100);
        if (tick < ticks / 2)
            world_set_push(world, id,
                           tick % 4 ? (Vec){0, 0} : vec_scale(random_in_disc(&random), 300));
        if (golden == RIGID_HASH && tick < ticks / 2)
            world_set_torque(world, id, tick % 8 ? 0 : 40);
        if (tick == ticks / 4)
            world_remove_mover(world, 120);
        world_step(world);
        world_validate(world);
        world_reports(world)->count = 0;
    }
    uint64_t hash = world_hash_by_id(world);
    printf("  %-8s %016" PRIx64 "%s\n", world_kernel_name(world), hash,
           hash == golden ? "" : " is not the golden hash");
    world_destroy(world);
    return hash == golden;
}

static bool check_forecast(void) {
    enum { COUNT = 300 };

    Random random = {3}, hash = {0};
    StreamMover movers[COUNT];
    Hint hints[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        int32_t draws[8];
        for (size_t k = 0; k < COUNT_OF(draws); k++)
            draws[k] = (int32_t)random_below(&random, 512);
        movers[i] =
            (StreamMover){i + 1,          20 * draws[0],  20 * draws[1],
                          draws[2] - 256, draws[3] - 256, .radius = 0.25F + (float)(i % 3) / 8};
        hints[i] = hint_of(i + 1, (HintSource){1 + i % 9 % 4,
                                               1 + draws[4],
                                               draws[5] / 512.0,
                                               draws[6] / 512.0,
                                               i % 2,
                                               i % 5,
                                               {0, -draws[7] / 16.0}});
    }
    Forecast forecast = {0};
    forecast_run(&forecast, &(ForecastParams){6, 60, 10240, 10240}, (MoverSpan){movers, COUNT},
                 hints);
    list_each (mover, &forecast.movers) {
        const double values[] = {mover->at.x, mover->at.y, mover->velocity.x, mover->velocity.y};
        for (size_t k = 0; k < COUNT_OF(values); k++)
            hash.state = random_next(&hash) ^ (uint64_t)(int64_t)ldexp(values[k], 40);
    }
    forecast_free(&forecast);
    printf("  forecast %016" PRIx64 "%s\n", hash.state,
           hash.state == FORECAST_HASH ? "" : " is not the golden hash");
    return hash.state == FORECAST_HASH;
}

int main(void) {
    bool holds = check_forecast();
    World *probe = world_create(&(WorldDef)WORLD_DEFAULTS, (WorldOptions){0});
    bool has_one_path = strcmp(world_kernel_name(probe), "scalar") == 0;
    world_destroy(probe);
    for (int portable = has_one_path; portable < 2; portable++) {
        holds &= check(busy_world(2026, (WorldOptions){.portable = portable}), 900, GOLDEN_HASH);
        holds &= check(rigid_world(2026, (WorldOptions){.portable = portable}), 400, RIGID_HASH);
        holds &= check(throng_world(2026, (WorldOptions){.portable = portable}), 150, THRONG_HASH);
    }
    return !holds;
}
