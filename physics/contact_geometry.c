#include "physics/contact_geometry.h"

#include "base/random.h"
#include "physics/reports.h"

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

double contact_rest_speed(const World *world, const ContactGeometry *contact) {
    double accel = pressing(world, contact->a, contact->normal),
           inverse_mass_sum = world->bodies[contact->a].inverse_mass;
    if (!(contact->b & SEGMENT_BIT)) {
        accel += pressing(world, contact->b, vec_scale(contact->normal, -1));
        inverse_mass_sum += world->bodies[contact->b].inverse_mass;
    }
    // The cached impulse also covers the forces that reach this contact through other movers.
    const ContactCache *cache = &world->caches.entries.items[world->colliders[contact->a].cache];
    uint32_t slot = cache_find(cache, cache_key(world, contact->b));
    double load = slot == NO_SLOT
                      ? 0
                      : cache->impulses[slot].normal * inverse_mass_sum / world->solver.substep;
    return 2 * greater(accel, load) * world->tick;
}

// Rolling from one side of a wall on to the next is no new contact.
static bool is_on_same_wall(const ContactCache *cache, const WallSegment *segment) {
    for (uint32_t slot = 0; slot < CACHE_SLOTS; slot++)
        if (cache->reported >> slot & 1 &&
            cache->keys[slot] - segment->first_key < segment->key_count)
            return true;
    return false;
}

void contact_report(World *world, const ContactGeometry *contact, double time, uint32_t slot,
                    double impulse) {
    const WallSegment *segment = contact->b & SEGMENT_BIT ? segment_of(world, contact->b) : NULL;
    if (slot != NO_SLOT) {
        ContactCache *cache = &world->caches.entries.items[world->colliders[contact->a].cache];
        bool known = cache->reported >> slot & 1 || (segment && is_on_same_wall(cache, segment));
        cache->reported |= (uint16_t)(1U << slot);
        if (known)
            return;
    }
    if (!world->reports_contacts)
        return;
    const Body *body = &world->bodies[contact->a];
    Report report = {
        .kind = REPORT_CONTACT,
        .mover = world->colliders[contact->a].id,
        .other =
            segment ? segment->object : (ObjectRef){OBJECT_MOVER, world->colliders[contact->b].id},
        .at = vec_add_scaled(body_position(body, time), contact->normal, body->radius),
        .normal = contact->normal,
        .impulse = impulse,
    };
    if (!segment && report.other.id < report.mover) {
        report.other.id = report.mover;
        report.mover = world->colliders[contact->b].id;
        report.normal = vec_scale(report.normal, -1);
    }
    world_report(world, report);
}
