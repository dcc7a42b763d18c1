// Creating and destroying a world, and its settings.
#include "physics/kept_contacts.h"
#include "physics/links.h"
#include "physics/movers.h"
#include "physics/substeps.h"
#include "physics/walls.h"
#include "physics/zones.h"

World *world_create(const WorldDef *def, WorldOptions options) {
    assert(def->rate >= MIN_RATE && def->rate <= MAX_RATE);
    World *world = memory_zeroed(1, sizeof *world);
    world->def = *def;
    world->options = options;
    world->tick = 1.0 / def->rate;
    world->kernels = &kernels_portable;
#ifdef JOSTLE_HAS_AVX2
    if (!options.portable && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2"))
        world->kernels = &kernels_avx2;
#endif
    solver_init(&world->solver, world->kernels, def->rate);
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
    substeps_free(world);
    kept_free(&world->kept);
    touches_free(&world->touches);
    list_free(&world->meshes.islands);
    list_free(&world->meshes.of_bodies);
    list_free(&world->attractors);
    list_free(&world->mortals);
    list_free(&world->geometry_changes);
    list_free(&world->attractions);
    list_free(&world->stances);
    list_free(&world->watched);
    list_free(&world->staged_contacts);
    list_free(&world->staged_manifolds);
    list_free(&world->piece_pairs);
    list_free(&world->near_pieces[0]);
    list_free(&world->near_pieces[1]);
    list_free(&world->neighbours);
    list_free(&world->strays);
    list_free(&world->struck);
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
    list_free(&world->cached);
    list_free(&world->lost);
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
    geometry_note_change(world, 0);
}

const char *world_kernel_name(const World *world) {
    return world->kernels->name;
}

GeometryCounts world_geometry(const World *world) {
    return world->geometry;
}

bool world_geometry_changes(const World *world, uint32_t versions, IndexList *ids) {
    const IndexList *changes = &world->geometry_changes;
    if (versions > changes->count)
        return false;
    ids->count = 0;
    for (uint32_t i = changes->count - versions; i < changes->count; i++)
        if (changes->items[i])
            list_push(ids, changes->items[i]);
    indices_sort_uniquely(ids);
    return true;
}
