#include "physics/contact_reports.h"

#include "physics/reports.h"
#include "physics/walls.h"

// Passing from one side of a wall on to the next is no new contact, unless their normals differ by
// more than 30°.
#define SAME_SIDE_COSINE 0.866

static bool cache_has_reported(const World *world, uint32_t mover, uint32_t key) {
    const ContactCache *cache = &world->caches.entries.items[world->colliders[mover].cache];
    return cache->reported >> cache_find(cache, key) & 1;
}

static bool cache_has_reported_wall(const World *world, Pair pair, Vec normal) {
    const ContactCache *cache = &world->caches.entries.items[world->colliders[pair.a].cache];
    const WallSegment *segment = segment_of(world, pair.b);
    for (uint32_t slot = 0; slot < CACHE_SLOTS; slot++) {
        if (!(cache->reported >> slot & 1) ||
            cache->keys[slot] - segment->first_key >= segment->key_count)
            continue;
        const Side *side = side_of(world, segment_with_key(world, cache->keys[slot]));
        if (vec_dot(side_closest_point(side, world->bodies[pair.a].at).normal, normal) >
            SAME_SIDE_COSINE)
            return true;
    }
    return false;
}

// An edit can move a contact from one mover's cache to the other's, or to the table of touches, so
// all three are searched.
static bool is_known(const World *world, Pair pair, Vec normal) {
    TouchKey key = touch_key(world, pair, 0, 0);
    for (const Touch *touch = NULL; (touch = touches_next(&world->touches, &key, touch));)
        if (touch->reported && (touch_other(&key).kind != OBJECT_WALL ||
                                vec_dot(vec_widen(touch->normal), normal) > SAME_SIDE_COSINE))
            return true;
    if (cache_has_reported(world, pair.a, cache_key(world, pair.b)))
        return true;
    return pair.b & SEGMENT_BIT ? cache_has_reported_wall(world, pair, normal)
                                : cache_has_reported(world, pair.b, world->colliders[pair.a].id);
}

static void report_if_new(World *world, Pair pair, Vec at, Vec normal, double impulse) {
    if (!world->reports_contacts || is_known(world, pair, normal))
        return;
    TouchKey key = touch_key(world, pair, 0, 0);
    world_report(
        world,
        (Report){.kind = REPORT_CONTACT,
                 .mover = key.a,
                 .other = touch_other(&key),
                 .at = at,
                 .normal = key.a == world->colliders[pair.a].id ? normal : vec_scale(normal, -1),
                 .impulse = impulse});
}

static Vec contact_point(const World *world, const ContactGeometry *contact, double time) {
    const Body *body = &world->bodies[contact->a];
    return vec_add_scaled(body_position(body, time), contact->normal, body->radius);
}

void contact_report(World *world, const ContactGeometry *contact, double time, uint32_t slot,
                    double impulse) {
    if (world->reports_contacts)
        report_if_new(world, (Pair){contact->a, contact->b}, contact_point(world, contact, time),
                      contact->normal, impulse);
    if (slot != NO_SLOT)
        world->caches.entries.items[world->colliders[contact->a].cache].reported |=
            (uint16_t)(1U << slot);
}

void touch_report(World *world, Pair pair, Touch *touch, Vec at, double impulse) {
    if (!touch->reported)
        report_if_new(world, pair, at, vec_widen(touch->normal), impulse);
    touch->reported = true;
}

void contact_note(World *world, const ContactGeometry *contact, double time) {
    Pair pair = {contact->a, contact->b};
    TouchKey key = touch_key(world, pair, 0, 0);
    Touch *touch = touches_keep(&world->touches, key, pair_in_order(pair).a);
    if (!touch)
        return;
    touch->normal = vec_narrow(contact->normal);
    touch_report(world, pair, touch, contact_point(world, contact, time), 0);
}

void touches_prune(World *world) {
    Touches *touches = &world->touches;
    for (uint32_t i = touches->list.count; i-- > 0;) {
        Touch *touch = &touches->list.items[i];
        if (!touch->seen && world->bodies[touch->mover].flags & BODY_INDEXED) {
            touches_remove(touches, touch);
        } else {
            touch->reported &= !touch->bounced;
            touch->seen = touch->bounced = false;
        }
    }
}

void touches_follow_movers(World *world) {
    Touches *touches = &world->touches;
    uint32_t kept = 0;
    list_each (touch, &touches->list) {
        touch->mover = mover_seek(world, touch->key.a);
        if (touch->mover < world->count && world->colliders[touch->mover].id == touch->key.a)
            touches->list.items[kept++] = *touch;
    }
    touches->list.count = kept;
    touches_index(touches);
}
