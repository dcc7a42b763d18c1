#include "physics/contact_geometry.h"

#include "base/random.h"

Vec separation_direction(uint32_t id_a, uint32_t id_b) {
    Random random = {(uint64_t)id_a << 32 | id_b};
    return vec_unit(random_in_disc(&random));
}

// The acceleration that presses a mover into the contact. One that pulls it away does not count if
// the mover rests on something, since that may be cancelling it.
static double pressing(const World *world, uint32_t mover, Vec towards) {
    double accel = vec_dot(world->terms[mover].accel, towards);
    return world->bodies[mover].flags & BODY_WAS_CONSTRAINED ? greater(accel, 0) : accel;
}

double rest_speed(const World *world, Pair pair, Vec normal, double impulse) {
    double accel = pressing(world, pair.a, normal),
           inverse_mass_sum = world->bodies[pair.a].inverse_mass;
    if (!(pair.b & SEGMENT_BIT)) {
        accel += pressing(world, pair.b, vec_scale(normal, -1));
        inverse_mass_sum += world->bodies[pair.b].inverse_mass;
    }
    // The impulse also covers the forces that reach this contact through other movers.
    return 2 * greater(accel, impulse * inverse_mass_sum / world->solver.substep) * world->tick;
}

double contact_rest_speed(const World *world, const ContactGeometry *contact) {
    const ContactCache *cache = &world->caches.entries.items[world->colliders[contact->a].cache];
    uint32_t slot = cache_find(cache, cache_key(world, contact->b));
    return rest_speed(world, (Pair){contact->a, contact->b}, contact->normal,
                      slot == NO_SLOT ? 0 : cache->impulses[slot].normal);
}

bool movers_are_exempt(const World *world, Pair pair) {
    const PairList *exempt = &world->links.exempt;
    pair = pair_in_order(pair);
    uint32_t a = world->colliders[pair.a].id, b = world->colliders[pair.b].id;
    for (uint32_t i = list_seek_id(exempt, a); i < exempt->count && exempt->items[i].a == a; i++)
        if (exempt->items[i].b == b)
            return true;
    return false;
}
