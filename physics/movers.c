#include "physics/movers.h"

#include "physics/contact_reports.h"
#include "physics/kept_contacts.h"
#include "physics/links.h"
#include "physics/reports.h"
#include "physics/rigid.h"
#include "physics/sleep.h"
#include "physics/zones.h"

// The position of a mover that the caller has named, which must exist.
static uint32_t live_index(const World *world, uint32_t id) {
    uint32_t mover = mover_index(world, id);
    assert(!(world->bodies[mover].flags & BODY_REMOVED));
    return mover;
}

// For items that each fill a line of the cache.
static void *grow_aligned(const World *world, void *old, size_t size) {
    void *items = memory_aligned(world->capacity, size);
    if (old)
        memcpy(items, old, world->count * size);
    free(old);
    return items;
}

static void make_room(World *world) {
    if (world->count < world->capacity)
        return;
    world->capacity += world->capacity / 16 + 16;
    world->bodies = grow_aligned(world, world->bodies, sizeof(Body));
    if (world->rigids)
        world->rigids = grow_aligned(world, world->rigids, sizeof(Rigid));
#define GROW(array)                                                                                \
    world->array = memory_resize(world->array, world->capacity, sizeof *world->array);
    EACH_SIDE_ARRAY(GROW)
}

static void release(World *world, uint32_t mover) {
    compound_release(mover_shape(world, mover));
    interned_release(world->inputs[mover].parameters);
}

void movers_free(World *world) {
    for (uint32_t mover = 0; mover < world->count; mover++)
        release(world, mover);
    interner_free(&world->parameters);
    free(world->bodies);
    free(world->rigids);
#define FREE(array) free(world->array);
    EACH_SIDE_ARRAY(FREE)
}

void movers_compact(World *world) {
    if (!world->removed_count)
        return;
    uint32_t kept = 0;
    for (uint32_t mover = 0; mover < world->count; mover++) {
        if (world->bodies[mover].flags & BODY_REMOVED) {
            release(world, mover);
            continue;
        }
        if (kept != mover) {
            world->bodies[kept] = world->bodies[mover];
            if (mover_rigid(world, mover))
                world->rigids[kept] = world->rigids[mover];
#define MOVE(array) world->array[kept] = world->array[mover];
            EACH_SIDE_ARRAY(MOVE)
        }
        kept++;
    }
    world->count = kept;
    world->removed_count = 0;
    world->awake_stale = world->sleepers.stale = world->links.stale = true;
    sleep_order_awake(world);
    touches_follow_movers(world);
}

// Adds an id to a list in rising order, or takes it out.
static void enrol(IndexList *ids, uint32_t id, bool belongs) {
    uint32_t position = list_seek_id(ids, id);
    bool is_there = position < ids->count && ids->items[position] == id;
    if (belongs && !is_there)
        list_insert(ids, position, id);
    else if (!belongs && is_there)
        list_remove(ids, position);
}

static void store(World *world, uint32_t mover, const BodyDef *def) {
    Body *body = &world->bodies[mover];
    uint32_t flags = body->flags & ~(uint32_t)BODY_DEFINITION_FLAGS;
    flags |= (def->fixed ? BODY_FIXED : 0) | (def->sensor ? BODY_SENSOR : 0) |
             (def->spin ? BODY_SPINS : 0);
    body->flags = flags | BODY_STALE | BODY_MOVED | (def->spin ? BODY_ROTATING : 0);
    world->grid_is_of_poses = false;
    body->at = def->at;
    body->velocity = def->velocity;
    body->radius = (float)def->radius;
    body->inverse_mass = def->fixed ? 0 : (float)(1 / def->mass);

    Collider *collider = &world->colliders[mover];
    collider->bounce = (float)def->bounce;
    collider->friction = (float)def->friction;
    collider->filter = def->filter;
    world->spins[mover] = (Spin){def->angle, def->spin ? def->omega : 0};
    const BodyParameters *old = world->inputs[mover].parameters;
    world->all_stale |= def->attracts != 0 || (old && old->attracts != 0);
    world->inputs[mover].parameters =
        interner_get(&world->parameters, &def->parameters, sizeof *old);
    interned_release(old);
    enrol(&world->attractors, collider->id, def->attracts != 0);
    enrol(&world->mortals, collider->id, is_set(def->lifetime));
    if (mover_rigid(world, mover) || def->shape || is_set(def->inertia) || is_set(def->one_way.x))
        rigid_define(world, mover, def->shape);
}

void world_add_mover(World *world, uint32_t id, const BodyDef *def) {
    assert(id && id <= INT32_MAX);
    assert(!world->count || id > world->colliders[world->count - 1].id);
    // A step compacts the arrays, but a paused world takes none.
    if (world->removed_count > world->count / 2)
        movers_compact(world);
    make_room(world);
    uint32_t mover = world->count++;
    world->bodies[mover] = (Body){0};
#define CLEAR(array) memset(&world->array[mover], 0, sizeof *world->array);
    EACH_SIDE_ARRAY(CLEAR)
    world->colliders[mover].id = id;
    store(world, mover, def);
    list_push(&world->awake, mover);
    zones_report_at(world, mover, REPORT_ENTER, def->at, NULL);
}

BodyDef mover_definition(const World *world, uint32_t mover) {
    const Body *body = &world->bodies[mover];
    return (BodyDef){
        .at = body->at,
        .velocity = body->velocity,
        .parameters = *world->inputs[mover].parameters,
        .angle = world->spins[mover].angle,
        .omega = world->spins[mover].omega,
        .filter = world->colliders[mover].filter,
        .spin = body->flags & BODY_SPINS,
        .fixed = body->flags & BODY_FIXED,
        .sensor = body->flags & BODY_SENSOR,
        .shape = mover_shape(world, mover),
    };
}

void world_get_mover(const World *world, uint32_t id, BodyDef *def) {
    *def = mover_definition(world, live_index(world, id));
}

// Which equal shapes are one object depends on how the world was made, and so must not count.
static bool is_same_shape(const Compound *a, const Compound *b) {
    return a == b || (a && b && compound_has_parts(a, b->parts.items, b->parts.count));
}

static bool changes_contacts(const World *world, uint32_t mover, const BodyDef *def) {
    BodyDef old = mover_definition(world, mover);
    return old.mass != def->mass || old.radius != def->radius || old.bounce != def->bounce ||
           old.friction != def->friction || old.angle != def->angle ||
           old.filter.layer != def->filter.layer || old.filter.hits != def->filter.hits ||
           old.spin != def->spin || old.fixed != def->fixed || old.sensor != def->sensor;
}

void world_set_mover(World *world, uint32_t id, const BodyDef *def) {
    uint32_t mover = live_index(world, id);
    Vec from = world->bodies[mover].at;
    bool teleported = !vec_equal(from, def->at);
    sleep_disturb(world, mover);
    if (teleported || changes_contacts(world, mover, def))
        kept_release_of(world, mover);
    // The cached impulses suit the old mass and place. Warm starting from them would throw it.
    if (teleported || def->mass != world->inputs[mover].parameters->mass ||
        def->angle != world->spins[mover].angle ||
        !is_same_shape(def->shape, mover_shape(world, mover))) {
        cache_forget_impulses(&world->caches, world->colliders[mover].cache);
        world->bodies[mover].flags |= BODY_PLACED;
    }
    if (world->bodies[mover].flags & BODY_LINKED &&
        def->fixed != (bool)(world->bodies[mover].flags & BODY_FIXED))
        world->links.stale = world->links.restructured = true;
    store(world, mover, def);
    if (teleported) {
        zones_report_at(world, mover, REPORT_EXIT, from, &def->at);
        zones_report_at(world, mover, REPORT_ENTER, def->at, &from);
    }
}

void mover_remove(World *world, uint32_t mover) {
    sleep_disturb(world, mover);
    kept_release(world);
    cache_release(&world->caches, &world->colliders[mover].cache);
    world->bodies[mover].flags |= BODY_REMOVED;
    world->removed_count++;
    world->corner_count -= mover_shape(world, mover) ? mover_shape(world, mover)->corner_count : 0;
    world->all_stale |= world->inputs[mover].parameters->attracts != 0;
    enrol(&world->attractors, world->colliders[mover].id, false);
    enrol(&world->mortals, world->colliders[mover].id, false);
}

// The list is set aside meanwhile, so that removing a great many does not shift it each time.
void movers_age(World *world) {
    IndexList mortals = world->mortals;
    world->mortals = (IndexList){0};
    uint32_t kept = 0;
    list_each (id, &mortals) {
        uint32_t mover = mover_index(world, *id);
        BodyParameters *own = interned_own(world->inputs[mover].parameters, sizeof *own);
        world->inputs[mover].parameters = own;
        own->lifetime = greater(own->lifetime - world->tick, 0);
        if (own->lifetime > 1e-3 * world->tick) {
            mortals.items[kept++] = *id;
            continue;
        }
        world_report(world, (Report){.kind = REPORT_EXPIRED,
                                     .mover = *id,
                                     .at = world->bodies[mover].at,
                                     .radius = world->bodies[mover].radius});
        mover_remove(world, mover);
    }
    mortals.count = kept;
    world->mortals = mortals;
}

void world_remove_mover(World *world, uint32_t id) {
    uint32_t mover = live_index(world, id);
    mover_remove(world, mover);
    links_drop_of(world, mover);
}

void world_clear_movers(World *world) {
    for (uint32_t mover = world->count; mover-- > 0;) {
        if (!(world->bodies[mover].flags & BODY_REMOVED))
            mover_remove(world, mover);
        links_drop_of(world, mover);
    }
    movers_compact(world);
}

uint32_t world_mover_count(const World *world) {
    return world->count - world->removed_count;
}

uint32_t world_awake_count(const World *world) {
    return world_mover_count(world) - world->sleepers.count;
}

uint32_t world_corner_count(const World *world) {
    return world->corner_count;
}

const IndexList *world_attractors(const World *world) {
    return &world->attractors;
}

bool world_next_mover(const World *world, uint32_t *cursor, MoverState *state) {
    while (*cursor < world->count) {
        uint32_t mover = (*cursor)++;
        const Body *body = &world->bodies[mover];
        if (!(body->flags & BODY_REMOVED)) {
            *state = (MoverState){world->colliders[mover].id,
                                  body->radius,
                                  body->at,
                                  body->velocity,
                                  world->spins[mover].angle,
                                  world->spins[mover].omega,
                                  body->flags & BODY_RIGID ? mover_shape(world, mover) : NULL};
            return true;
        }
    }
    return false;
}

bool world_find_mover(const World *world, uint32_t id, MoverState *state) {
    uint32_t cursor = mover_seek(world, id);
    return world_next_mover(world, &cursor, state) && state->id == id;
}
