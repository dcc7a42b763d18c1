// Creating and destroying a world, and its settings.
#include "physics/links.h"
#include "physics/movers.h"
#include "physics/walls.h"
#include "physics/zones.h"

World *world_create(const WorldDef *def, WorldOptions options) {
    assert(def->rate >= MIN_RATE && def->rate <= MAX_RATE);
    World *world = memory_zeroed(1, sizeof *world);
    world->def = *def;
    world->options = options;
    world->tick = 1.0 / def->rate;
    world->search = &search_scalar;
    const SolveKernels *solve = &solve_scalar;
#ifdef JOSTLE_HAS_AVX2
    if (!options.scalar && __builtin_cpu_supports("avx2")) {
        world->search = &search_avx2;
        solve = &solve_avx2;
    }
#endif
    solver_init(&world->solver, solve, def->rate);
    list_clear_to(&world->caches.entries, 1);
    world->walls.stale = true;
    return world;
}

void world_destroy(World *world) {
    if (!world)
        return;
    movers_free(world);
    walls_free(world);
    zones_free(world);
    links_free(world);
    solver_free(&world->solver);
    grid_free(&world->grid);
    grid_free(&world->sleepers.grid);
    list_free(&world->sleepers.wake_areas);
    list_free(&world->sleepers.islands);
    list_free(&world->caches.entries);
    list_free(&world->caches.spare);
    list_free(&world->awake);
    list_free(&world->reports);
    list_free(&world->circles);
    list_free(&world->pairs);
    list_free(&world->sweep_pairs);
    list_free(&world->found);
    list_free(&world->escaped);
    list_free(&world->impacts);
    free(world);
}

const WorldDef *world_def(const World *world) {
    return &world->def;
}

void world_set_medium(World *world, const Medium *medium) {
    world->def.medium = *medium;
    world->all_stale = true;
    world->geometry.version++;
}

const char *world_kernel_name(const World *world) {
    return world->search == &search_scalar ? "scalar" : "avx2";
}

GeometryCounts world_geometry(const World *world) {
    return world->geometry;
}
