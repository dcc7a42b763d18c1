// A mover's lasting contacts, read back from what the last tick remembered of them.
#include "physics/contact_geometry.h"
#include "physics/walls.h"

static bool exists(const World *world, uint32_t id) {
    uint32_t mover = mover_seek(world, id);
    return mover < world->count && world->colliders[mover].id == id &&
           !(world->bodies[mover].flags & BODY_REMOVED);
}

// A corner between two sides of a wall, or two pieces of a shape, is one contact to whoever looks.
static void merge(ContactList *contacts, Contact contact) {
    enum { RECENT = 64 };

    static const double same_place = 1e-3, same_way = 0.999;
    for (uint32_t i = contacts->count; i-- > 0 && contacts->count - i <= RECENT;) {
        Contact *known = &contacts->items[i];
        if (known->other.kind == contact.other.kind && known->other.id == contact.other.id &&
            vec_distance(known->at, contact.at) < same_place &&
            vec_dot(known->normal, contact.normal) > same_way) {
            known->force = vec_add(known->force, contact.force);
            return;
        }
    }
    list_push(contacts, contact);
}

// Adds a contact of the mover `owner`, as the mover `id` feels it, if it is one of the two.
static void add(const World *world, uint32_t id, uint32_t owner, Contact contact,
                ContactList *contacts) {
    bool is_mover = contact.other.kind == OBJECT_MOVER;
    if (vec_is_zero(contact.force) || !exists(world, owner) ||
        (is_mover && !exists(world, contact.other.id)))
        return;
    if (owner == id)
        merge(contacts, contact);
    else if (is_mover && contact.other.id == id)
        merge(contacts, (Contact){{OBJECT_MOVER, owner},
                                  contact.at,
                                  vec_scale(contact.normal, -1),
                                  vec_scale(contact.force, -1)});
}

// For a segment that is gone, it is a mover that does not exist.
static ObjectRef object_with_key(const World *world, uint32_t key) {
    return key & SEGMENT_BIT && list_find_id(&world->walls.by_key, key)
               ? segment_of(world, segment_with_key(world, key))->object
               : (ObjectRef){OBJECT_MOVER, key};
}

static void add_cached(World *world, uint32_t id, uint32_t mover, uint32_t slot,
                       ContactList *contacts) {
    const ContactCache *cache = &world->caches.entries.items[world->colliders[mover].cache];
    const Body *body = &world->bodies[mover];
    uint32_t key = cache->keys[slot];
    Contact contact = {.other = object_with_key(world, key)};
    if (contact.other.kind != OBJECT_MOVER)
        contact.normal =
            side_closest_point(side_of(world, segment_with_key(world, key)), body->at).normal;
    else if (exists(world, key))
        contact.normal = vec_unit(vec_sub(world->bodies[mover_index(world, key)].at, body->at));

    contact.at = vec_add_scaled(body->at, contact.normal, body->radius);
    contact.force =
        vec_scale(vec_add_scaled(vec_scale(contact.normal, cache->impulses[slot].normal),
                                 vec_left(contact.normal), cache->impulses[slot].tangent),
                  -1 / world->solver.substep);
    add(world, id, world->colliders[mover].id, contact, contacts);
}

void world_contacts(World *world, uint32_t id, ContactList *contacts) {
    walls_refresh(world);
    for (uint32_t mover = 0; mover < world->count; mover++) {
        const ContactCache *cache = &world->caches.entries.items[world->colliders[mover].cache];
        for (uint32_t slots = cache->used; slots; slots &= slots - 1)
            if (world->colliders[mover].id == id || cache->keys[__builtin_ctz(slots)] == id)
                add_cached(world, id, mover, (uint32_t)__builtin_ctz(slots), contacts);
    }
    list_each (touch, &world->touches.list)
        if (touch->key.a == id || touch->key.other == id)
            add(world, id, touch->key.a,
                (Contact){touch_other(&touch->key),
                          vec_add(world->bodies[touch->mover].at, vec_widen(touch->centre)),
                          vec_widen(touch->normal), vec_widen(touch->force)},
                contacts);
}

static void add_pair(const World *world, uint32_t id, ObjectRef other, TouchingPairs *pairs) {
    bool is_mover = other.kind == OBJECT_MOVER;
    if (!exists(world, id) || (is_mover && !exists(world, other.id)))
        return;
    list_push(pairs, is_mover && other.id < id ? (TouchingPair){other.id, {OBJECT_MOVER, id}}
                                               : (TouchingPair){id, other});
}

void world_list_touching(World *world, TouchingPairs *pairs) {
    walls_refresh(world);
    for (uint32_t mover = 0; mover < world->count; mover++) {
        const ContactCache *cache = &world->caches.entries.items[world->colliders[mover].cache];
        for (uint32_t slots = cache->used & cache->reported; slots; slots &= slots - 1)
            add_pair(world, world->colliders[mover].id,
                     object_with_key(world, cache->keys[__builtin_ctz(slots)]), pairs);
    }
    list_each (touch, &world->touches.list)
        if (touch->reported &&
            (!touch->key.segment || list_find_id(&world->walls.by_key, touch->key.segment)))
            add_pair(world, touch->key.a, touch_other(&touch->key), pairs);
}
