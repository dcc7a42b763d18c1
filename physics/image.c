#include "physics/image.h"

#include "physics/contact_reports.h"
#include "physics/kept_contacts.h"
#include "physics/movers.h"
#include "physics/rigid.h"

// Far beyond anything real, and far below where arithmetic would overflow.
#define VAST 1e18
#define ANY -VAST, VAST
#define ANY_SPEED -1e3 * MAX_SPEED, 1e3 * MAX_SPEED

typedef struct {
    Body body;
    TickVelocity velocity;
    ForceTerms terms;
    BodyInputs given;
    uint32_t flags;
    double torque, pushed;
    bool has_cache;
} EngineState;

typedef struct {
    Vec blow;
    uint32_t ticks_since_check, next_key, wake_areas, touches;
    bool all_stale;
} WorldState;

// clang-format off
#define ONE(member, ...) {offsetof(OF, member), __VA_ARGS__}
#define PAIR(x, y, ...) ONE(x, __VA_ARGS__), ONE(y, __VA_ARGS__)

#define OF StoredMover
// What the engine itself changes may have left the range that a user can give.
#define COLUMNS_POINT(member, min, max)    PAIR(member.x, member.y, AS_DOUBLE, min, max)
#define COLUMNS_VELOCITY(member, min, max) PAIR(member.x, member.y, AS_DOUBLE, ANY_SPEED)
#define COLUMNS_ROTATION(member, min, max) ONE(member, AS_DOUBLE, ANY)
#define COLUMNS_SPAN(member, min, max)     ONE(member, AS_DOUBLE, min, max)
#define COLUMNS_NUMBER(member, min, max)   ONE(member, AS_DOUBLE, min, max)
#define COLUMNS_LIMIT(member, min, max)    ONE(member, AS_DOUBLE_OR_UNSET, min, max)
#define COLUMNS_DIRECTION(member, min, max) PAIR(member.x, member.y, AS_DOUBLE_OR_UNSET, ANY)
#define COLUMNS_BOOL(member, min, max)     ONE(member, AS_BOOL, 0, 1)
#define COLUMNS_FLAG(member, min, max)     ONE(member, AS_BOOL, 0, 1)
#define COLUMNS_LAYER(member, min, max)    ONE(member, AS_UINT32, 1, UINT32_MAX)
#define COLUMNS_LAYERS(member, min, max)   ONE(member, AS_UINT32, 0, UINT32_MAX)
#define COLUMNS(key, member, type, value, min, max, unit) COLUMNS_##type(body.member, min, max),
static const RowColumn mover_columns[] = {ONE(id, AS_UINT32, 1, INT32_MAX), BODY_KEYS(COLUMNS)};
#undef OF

#define OF EngineState
static const RowColumn engine_columns[] = {
    ONE(flags, AS_UINT32, 0, 2 * BODY_SUBSTEPPED - 1),
    ONE(has_cache, AS_BOOL, 0, 1),
    PAIR(body.travel.x, body.travel.y, AS_DOUBLE, ANY_SPEED),
    PAIR(velocity.start.x, velocity.start.y, AS_DOUBLE, ANY_SPEED),
    PAIR(velocity.end.x, velocity.end.y, AS_DOUBLE, ANY_SPEED),
    PAIR(velocity.contact.x, velocity.contact.y, AS_FLOAT, ANY),
    PAIR(terms.accel.x, terms.accel.y, AS_DOUBLE, ANY),
    PAIR(terms.damping, terms.drag, AS_FLOAT, 0, VAST),
    PAIR(terms.floor, terms.floor_static, AS_FLOAT, 0, VAST),
    ONE(terms.max_speed, AS_FLOAT, 0, MAX_SPEED),
    ONE(terms.resisted, AS_BOOL, 0, 1),
    PAIR(given.push.x, given.push.y, AS_DOUBLE, ANY),
    PAIR(given.gravity.x, given.gravity.y, AS_FLOAT, ANY),
    PAIR(given.wind.x, given.wind.y, AS_FLOAT, ANY),
    PAIR(given.pushed.x, given.pushed.y, AS_FLOAT, ANY),
    PAIR(given.floor_impulse.x, given.floor_impulse.y, AS_FLOAT, ANY),
    PAIR(given.attraction.x, given.attraction.y, AS_FLOAT, ANY),
    PAIR(velocity.spin_contact, velocity.spin_medium, AS_FLOAT, ANY),
    PAIR(torque, pushed, AS_DOUBLE, ANY),
};
#undef OF

#define OF ContactCache
#define SLOT(i) ONE(keys[i], AS_UINT32, 0, UINT32_MAX), PAIR(impulses[i].normal, impulses[i].tangent, AS_FLOAT, ANY)
static const RowColumn cache_columns[] = {
    ONE(used, AS_UINT16, 0, 255), ONE(seen, AS_UINT16, 0, 255), ONE(reported, AS_UINT16, 0, 255),
    SLOT(0), SLOT(1), SLOT(2), SLOT(3), SLOT(4), SLOT(5), SLOT(6), SLOT(7),
};
#undef OF

#define OF WorldState
static const RowColumn overall_columns[] = {
    PAIR(blow.x, blow.y, AS_DOUBLE, ANY),
    ONE(ticks_since_check, AS_UINT32, 0, MAX_RATE),
    ONE(next_key, AS_UINT32, 0, SEGMENT_BIT),
    ONE(wake_areas, AS_UINT32, 0, MAX_WAKE_AREAS),
    ONE(all_stale, AS_BOOL, 0, 1),
    ONE(touches, AS_UINT32, 0, MAX_TOUCHES),
};
#undef OF

#define OF Touch
static const RowColumn touch_columns[] = {
    ONE(key.a, AS_UINT32, 1, INT32_MAX), ONE(key.other, AS_UINT32, 0, INT32_MAX),
    PAIR(key.segment, key.pieces, AS_UINT32, 0, UINT32_MAX),
    ONE(reported, AS_BOOL, 0, 1),
    PAIR(normal.x, normal.y, AS_FLOAT, -2, 2),
    PAIR(places[0], places[1], AS_FLOAT, ANY),
    PAIR(impulses[0], impulses[1], AS_FLOAT, ANY), ONE(impulses[2], AS_FLOAT, ANY),
    PAIR(force.x, force.y, AS_FLOAT, ANY), PAIR(centre.x, centre.y, AS_FLOAT, ANY),
};
#undef OF

#define OF Circle
static const RowColumn wake_area_columns[] = {
    PAIR(x, y, AS_FLOAT, -MAX_COORDINATE, MAX_COORDINATE), ONE(radius, AS_FLOAT, 0, 2 * MAX_RADIUS)};
#undef OF

#define OF Wall
static const RowColumn wall_columns[] = {
    ONE(first_key, AS_UINT32, SEGMENT_BIT + EDGE_COUNT, UINT32_MAX)};
#undef OF

#define OF Link
static const RowColumn link_columns[] = {
    PAIR(forces[0], forces[1], AS_FLOAT, ANY), PAIR(forces[2], forces[3], AS_FLOAT, ANY),
    ONE(forces[4], AS_FLOAT, ANY), PAIR(total.x, total.y, AS_DOUBLE, -1e100, 1e100),
    PAIR(torque_a, torque_b, AS_DOUBLE, -1e100, 1e100), ONE(debt, AS_DOUBLE, -1e100, 1e100), PAIR(elastic, slack, AS_DOUBLE, 0, 1e100),
    ONE(is_settling, AS_BOOL, 0, 1),
};
#undef OF
// clang-format on

#define START_WRITING(columns, out) rows_start_writing(columns, COUNT_OF(columns), out)
#define START_READING(columns, in) rows_start_reading(columns, COUNT_OF(columns), in)

World *world_copy(const World *world) {
    World *copy = memory_zeroed(1, sizeof *copy);
    *copy = (World){.def = world->def,
                    .blow = world->blow,
                    .count = world->count,
                    .removed_count = world->removed_count,
                    .last_geometry_id = world->last_geometry_id,
                    .all_stale = world->all_stale,
                    .kept.is_paused = world->kept.is_paused,
                    .kept.changes = world->kept.changes,
                    .walls.next_key = world->walls.next_key,
                    .sleepers.ticks_since_check = world->sleepers.ticks_since_check};
#define COPY(array) copy->array = memory_copy(world->array, world->count * sizeof *world->array);
    COPY(bodies)
    EACH_SIDE_ARRAY(COPY)
    if (world->rigids && world->count)
        copy->rigids = memcpy(memory_aligned(world->count, sizeof(Rigid)), world->rigids,
                              world->count * sizeof(Rigid));
    for (uint32_t mover = 0; mover < world->count; mover++) {
        compound_retain(mover_shape(world, mover));
        interned_retain(world->inputs[mover].parameters);
    }
    list_copy(&copy->caches.entries, &world->caches.entries);
    list_copy(&copy->kept.movers, &world->kept.movers);
    for (uint32_t i = 0; i < KEPT_COLOURS; i++) {
        list_copy(&copy->kept.colours[i].batches, &world->kept.colours[i].batches);
        copy->kept.colours[i].lanes = world->kept.colours[i].lanes;
    }
    list_copy(&copy->touches.list, &world->touches.list);
    list_copy(&copy->sleepers.wake_areas, &world->sleepers.wake_areas);
    list_copy(&copy->walls.list, &world->walls.list);
    list_copy(&copy->zones.list, &world->zones.list);
    list_copy(&copy->links.list, &world->links.list);
    list_each (link, &copy->links.list)
        interned_retain(link->def);
    list_each (wall, &copy->walls.list)
        wall->def.shape = shape_copy(&wall->def.shape);
    list_each (zone, &copy->zones.list)
        zone->shape = shape_copy(&zone->shape);
    return copy;
}

Rows mover_rows_start_writing(Buffer *out) {
    return START_WRITING(mover_columns, out);
}

Rows mover_rows_start_reading(Reader *in) {
    return START_READING(mover_columns, in);
}

void world_write_movers(const World *world, Buffer *out) {
    buffer_add_varint(out, world_mover_count(world));
    Rows rows = mover_rows_start_writing(out);
    for (uint32_t mover = 0; mover < world->count; mover++)
        if (!(world->bodies[mover].flags & BODY_REMOVED))
            rows_write(&rows,
                       &(StoredMover){world->colliders[mover].id, mover_definition(world, mover)},
                       out);
}

bool world_read_movers(World *world, Reader *in) {
    uint32_t count = read_varint32(in);
    Rows rows = mover_rows_start_reading(in);
    in->failed |= count > MAX_MOVERS;
    for (uint32_t last = 0; count && !in->failed; count--) {
        StoredMover stored = {.body = body_defaults()};
        in->failed |= !rows_read(&rows, &stored, in) || stored.id <= last ||
                      !box_contains((Box){.high = world->def.size}, stored.body.at);
        if (!in->failed)
            world_add_mover(world, last = stored.id, &stored.body);
    }
    return !in->failed;
}

void world_write_engine(const World *world, Buffer *out) {
    Rows rows = START_WRITING(overall_columns, out);
    rows_write(&rows,
               &(WorldState){world->blow, world->sleepers.ticks_since_check, world->walls.next_key,
                             world->sleepers.wake_areas.count, world->touches.list.count,
                             world->all_stale},
               out);
    rows = START_WRITING(touch_columns, out);
    list_each (touch, &world->touches.list)
        rows_write(&rows, touch, out);
    rows = START_WRITING(wake_area_columns, out);
    list_each (area, &world->sleepers.wake_areas)
        rows_write(&rows, area, out);
    rows = START_WRITING(wall_columns, out);
    list_each (wall, &world->walls.list)
        if (!wall->is_removed)
            rows_write(&rows, wall, out);
    rows = START_WRITING(link_columns, out);
    list_each (link, &world->links.list)
        if (!link->is_removed)
            rows_write(&rows, link, out);
    rows = START_WRITING(engine_columns, out);
    Rows cache_rows = START_WRITING(cache_columns, out);
    for (uint32_t mover = 0; mover < world->count; mover++) {
        uint32_t cache = world->colliders[mover].cache;
        if (world->bodies[mover].flags & BODY_REMOVED)
            continue;
        const Rigid *rigid = mover_rigid(world, mover) ? &world->rigids[mover] : &(Rigid){0};
        rows_write(&rows,
                   &(EngineState){world->bodies[mover], world->velocities[mover],
                                  world->terms[mover], world->inputs[mover],
                                  world->bodies[mover].flags & ~(uint32_t)BODY_SLENDER,
                                  rigid->torque, rigid->pushed, cache},
                   out);
        if (cache)
            rows_write(&cache_rows, &world->caches.entries.items[cache], out);
    }
    kept_write(&world->kept, out);
}

static void read_engine_state(World *world, uint32_t mover, Rows *rows, Rows *cache_rows,
                              Reader *in) {
    // These follow from its definition, or are clear between ticks.
    const uint32_t kept = BODY_DEFINITION_FLAGS | BODY_REMOVED | BODY_TICK_FLAGS;
    EngineState state = {.body = world->bodies[mover], .given = world->inputs[mover]};
    if (!rows_read(rows, &state, in))
        return;
    if (state.flags & BODY_RIGID) {
        rigid_of(world, mover)->torque = state.torque;
        rigid_of(world, mover)->pushed = state.pushed;
    }
    state.body.flags = (state.flags & ~kept) | (world->bodies[mover].flags &
                                                (kept | BODY_LINKED | BODY_RIGID | BODY_SLENDER));
    world->bodies[mover] = state.body;
    world->velocities[mover] = state.velocity;
    world->terms[mover] = state.terms;
    if (!(state.body.flags & BODY_FIXED))
        force_terms_classify(&world->terms[mover]);
    world->inputs[mover] = state.given;
    world->sleepers.count += (state.body.flags & BODY_ASLEEP) != 0;
    if (!state.has_cache)
        return;
    cache_add(&world->caches, &world->colliders[mover].cache, 0);
    rows_read(cache_rows, &world->caches.entries.items[world->colliders[mover].cache], in);
}

bool world_read_engine(World *world, Reader *in) {
    WorldState overall = {0};
    Rows rows = START_READING(overall_columns, in);
    rows_read(&rows, &overall, in);
    world->blow = overall.blow;
    world->sleepers.ticks_since_check = overall.ticks_since_check;
    world->walls.next_key = overall.next_key;
    world->all_stale = overall.all_stale;
    rows = START_READING(touch_columns, in);
    for (Touch touch = {0}; overall.touches-- && rows_read(&rows, &touch, in);) {
        in->failed |= touch_other(&touch.key).kind == OBJECT_EDGE && touch.key.other >= EDGE_COUNT;
        list_push(&world->touches.list, touch);
    }
    touches_follow_movers(world);
    list_clear_to(&world->sleepers.wake_areas, overall.wake_areas);
    rows = START_READING(wake_area_columns, in);
    list_each (area, &world->sleepers.wake_areas)
        rows_read(&rows, area, in);
    rows = START_READING(wall_columns, in);
    list_each (wall, &world->walls.list)
        in->failed |= !rows_read(&rows, wall, in) ||
                      wall->first_key > UINT32_MAX - shape_side_count(&wall->def.shape, false);
    rows = START_READING(link_columns, in);
    list_each (link, &world->links.list)
        rows_read(&rows, link, in);
    rows = START_READING(engine_columns, in);
    Rows cache_rows = START_READING(cache_columns, in);
    for (uint32_t mover = 0; mover < world->count; mover++)
        read_engine_state(world, mover, &rows, &cache_rows, in);
    kept_read(world, in);
    world->awake_stale = world->sleepers.stale = true;
    return !in->failed;
}

uint32_t world_last_geometry_id(const World *world) {
    return world->last_geometry_id;
}

void world_skip_geometry_ids(World *world, uint32_t last) {
    world->last_geometry_id = last;
}
