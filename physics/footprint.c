// How much memory a world holds. Only what can grow large is counted.
#include "physics/state.h"

static size_t grid_memory(const Grid *grid) {
    return list_bytes(&grid->starts) + 5 * list_bytes(&grid->item);
}

static size_t solver_memory(const Solver *solver) {
    size_t bytes = list_bytes(&solver->movers) + 4 * list_bytes(&solver->motions) +
                   list_bytes(&solver->rims) + 2 * list_bytes(&solver->resistances) +
                   list_bytes(&solver->grips);
    for (const Colour *colour = solver->colours; colour < solver->colours + COLOURS; colour++)
        bytes += list_bytes(&colour->contacts.batches) + list_bytes(&colour->manifolds) +
                 list_bytes(&colour->joints);
    return bytes;
}

static size_t kept_memory(const KeptContacts *kept) {
    size_t bytes = list_bytes(&kept->movers) + list_bytes(&kept->partners);
    for (uint32_t i = 0; i < KEPT_COLOURS; i++)
        bytes += list_bytes(&kept->colours[i].batches);
    return bytes;
}

size_t world_memory(const World *world) {
    // A corner of a shape has its place in a part, a piece and a hull. Shapes and interned values
    // count again for each that shares them.
    enum { BYTES_A_CORNER = 16, BYTES_A_SIDE = 200 };

    size_t each = sizeof(Body) + sizeof(BodyParameters) + (world->rigids ? sizeof(Rigid) : 0);
#define ADD(array) each += sizeof *world->array;
    EACH_SIDE_ARRAY(ADD)
    size_t movers = world->capacity * each + (size_t)world->corner_count * BYTES_A_CORNER +
                    list_bytes(&world->awake) + list_bytes(&world->circles) +
                    list_bytes(&world->stances) + grid_memory(&world->grid) +
                    grid_memory(&world->sleepers.grid),
           contacts = list_bytes(&world->caches.entries) + list_bytes(&world->touches.list) +
                      list_bytes(&world->touches.buckets) + list_bytes(&world->pairs) +
                      list_bytes(&world->sweep_pairs) + list_bytes(&world->watched) +
                      list_bytes(&world->staged_contacts) + list_bytes(&world->staged_manifolds) +
                      list_bytes(&world->impacts) + list_bytes(&world->reports),
           geometry = list_bytes(&world->walls.list) + list_bytes(&world->zones.list) +
                      ((size_t)world->geometry.wall_segments + world->geometry.zone_segments) *
                          BYTES_A_SIDE +
                      list_bytes(&world->links.list) + world->links.list.count * sizeof(LinkDef) +
                      list_bytes(&world->links.rows) + list_bytes(&world->substeps.bodies);
    return sizeof *world + movers + contacts + geometry + kept_memory(&world->kept) +
           solver_memory(&world->solver);
}
