// The invariants that hold between ticks.
#include "physics/links.h"

static bool is_finite(Vec v) {
    return isfinite(v.x) && isfinite(v.y);
}

static void validate_mover(const World *world, uint32_t mover) {
    const Body *body = &world->bodies[mover];
    const BodyParameters *parameters = world->inputs[mover].parameters;
    assert(box_contains((Box){.high = world->def.size}, body->at));
    assert(is_finite(body->velocity) && is_finite(body->travel));
    assert(isfinite(world->spins[mover].angle) && isfinite(world->spins[mover].omega));
    assert(body->radius == (float)parameters->radius);
    assert(body->inverse_mass == (body->flags & BODY_FIXED ? 0 : (float)(1 / parameters->mass)));

    assert(!(body->flags & BODY_TICK_FLAGS));
    assert(body->leg_start == 0 && body->legs == 0);
    assert(world->colliders[mover].solver == 0 && world->colliders[mover].colours == 0);

    const Rigid *rigid = mover_rigid(world, mover);
    assert(!rigid || (rigid->omega_change == 0 && body_inertia(parameters, rigid->shape) > 0));
    uint32_t id = world->colliders[mover].id;
    assert(!list_find_id(&world->attractors, id) == (parameters->attracts == 0));
    assert(!list_find_id(&world->mortals, id) == !is_set(parameters->lifetime));
}

static void validate_movers(const World *world) {
    uint32_t removed = 0, asleep = 0, caches = 0;
    for (uint32_t mover = 0; mover < world->count; mover++) {
        const Collider *collider = &world->colliders[mover];
        uint32_t flags = world->bodies[mover].flags;
        assert(collider->id > (mover ? collider[-1].id : 0));
        assert(collider->cache < world->caches.entries.count);
        caches += collider->cache != 0;
        asleep += (flags & BODY_ASLEEP) != 0;
        if (flags & BODY_REMOVED) {
            assert(!collider->cache && !(flags & BODY_ASLEEP));
            removed++;
        } else {
            validate_mover(world, mover);
        }
    }
    assert(removed == world->removed_count);
    assert(asleep == world->sleepers.count);
    // Every cache but the empty one is a mover's, or spare.
    assert(1 + caches + world->caches.spare.count == world->caches.entries.count);
    assert(!world->caches.entries.items[0].used);
}

// Each kept contact has one lane, one slot, one place among the partners, and a colour at each end.
static void validate_kept(const World *world) {
    const KeptContacts *kept = &world->kept;
    uint32_t lanes = 0, slots = 0, partners = 0, colours = 0;
    for (uint32_t i = 0; i < KEPT_COLOURS; i++)
        lanes += kept->colours[i].lanes;
    list_each (cache, &world->caches.entries) {
        assert(!(cache->kept & ~cache->used));
        slots += (uint32_t)__builtin_popcount(cache->kept);
    }
    list_each (own, &kept->partners) {
        colours += (uint32_t)__builtin_popcount(own->colours);
        for (uint32_t i = 0; i < MAX_KEPT_PARTNERS; i++)
            partners += own->partners[i] != 0;
    }
    assert(lanes == kept->count && slots == lanes && partners == lanes && colours == 2 * lanes);
    assert(kept->movers.count ? !world->removed_count : !lanes);
    for (uint32_t body = 1; body < kept->movers.count; body++)
        assert(!(world->bodies[kept->movers.items[body]].flags & BODY_ASLEEP));
}

// Unless it is marked as stale, the list has exactly the movers that are awake, and perhaps some
// that were removed.
static void validate_awake(const World *world) {
    if (world->awake_stale)
        return;
    uint32_t listed = 0;
    list_each (mover, &world->awake) {
        assert(*mover < world->count && (mover == world->awake.items || *mover > mover[-1]));
        assert(!(world->bodies[*mover].flags & BODY_ASLEEP));
        listed += !(world->bodies[*mover].flags & BODY_REMOVED);
    }
    assert(listed == world_awake_count(world));
}

// Returns the id, for the next call.
static uint32_t validate_id(const World *world, uint32_t id, uint32_t id_before) {
    assert(id > id_before && id <= world->last_geometry_id);
    return id;
}

static void validate_link_end(const World *world, uint32_t id) {
    uint32_t flags = world->bodies[mover_index(world, id)].flags;
    assert(flags & BODY_LINKED && !(flags & BODY_REMOVED));
}

static void validate_geometry(const World *world) {
    uint32_t wall_id = 0, zone_id = 0, link_id = 0, wall_segments = 0, zone_segments = 0;
    list_each (wall, &world->walls.list) {
        if (wall->is_removed)
            continue;
        wall_id = validate_id(world, wall->def.tag.id, wall_id);
        wall_segments += shape_side_count(&wall->def.shape, false);
    }
    list_each (zone, &world->zones.list) {
        zone_id = validate_id(world, zone->tag.id, zone_id);
        zone_segments += shape_side_count(&zone->shape, true);
    }
    uint32_t ends = 0, removed = 0;
    list_each (link, &world->links.list) {
        link_id = validate_id(world, link->id, link_id);
        removed += link->is_removed;
        if (link->is_removed)
            continue;
        ends += 1 + (link->ends[1] != 0);
        assert(is_finite(link->total) && link->breaking_force == 0);
        validate_link_end(world, link->ends[0]);
        if (link->ends[1])
            validate_link_end(world, link->ends[1]);
    }
    assert(wall_segments == world->geometry.wall_segments);
    assert(zone_segments == world->geometry.zone_segments);
    assert(world->zones.list.count == world->geometry.zones);
    assert(world->links.list.count == world->geometry.links + removed);
    for (uint32_t mover = 0; mover < world->count; mover++)
        EACH_LINK_OF (link, world, mover)
            ends -= link->ends[0] == world->colliders[mover].id ||
                    link->ends[1] == world->colliders[mover].id;
    assert(ends == 0);
}

static void validate_touches(const World *world) {
    list_each (touch, &world->touches.list) {
        assert(touch->mover < world->count && world->colliders[touch->mover].id == touch->key.a);
        assert(!touch->seen &&
               isfinite(touch->impulses[0] + touch->impulses[1] + touch->impulses[2]));
    }
}

void world_validate(const World *world) {
    validate_touches(world);
    validate_movers(world);
    validate_kept(world);
    validate_awake(world);
    validate_geometry(world);
    assert(!world->impacts.count);
}
