#include "physics/image.h"

#include "base/rows.h"
#include "physics/state.h"

// Far beyond anything real, and far below where arithmetic would overflow.
#define VAST 1e18
#define ANY -VAST, VAST
#define SPEEDY -1e3 * MAX_SPEED, 1e3 * MAX_SPEED

typedef struct {
    uint32_t id;
    BodyDef body;
} Defined;

typedef struct {
    Body body;
    TickVelocity velocity;
    Drive drive;
    Ledger ledger;
    bool has_touches;
} Carried;

typedef struct {
    Vec blow;
    uint32_t ticks_since_look, next_key, alarms;
    bool all_stale;
} Overall;

// clang-format off
#define ONE(member, ...) {offsetof(OF, member), __VA_ARGS__}
#define PAIR(x, y, ...) ONE(x, __VA_ARGS__), ONE(y, __VA_ARGS__)

#define OF Defined
static const RowColumn defined_columns[] = {
    ONE(id, AS_UINT32, 1, INT32_MAX),
    PAIR(body.at.x, body.at.y, AS_DOUBLE, 0, MAX_WORLD_SIZE),
    PAIR(body.velocity.x, body.velocity.y, AS_DOUBLE, SPEEDY),
    ONE(body.mass, AS_DOUBLE, MIN_MASS, MAX_MASS),
    ONE(body.radius, AS_DOUBLE, MIN_RADIUS, MAX_RADIUS),
    ONE(body.bounce, AS_DOUBLE, 0, 1),
    ONE(body.friction, AS_DOUBLE, 0, 100),
    ONE(body.damping, AS_DOUBLE, 0, 1000),
    ONE(body.max_speed, AS_DOUBLE_OR_UNSET, 0, MAX_SPEED),
    PAIR(body.angle, body.omega, AS_DOUBLE, ANY),
    ONE(body.filter.layer, AS_UINT32, 1, UINT32_MAX),
    ONE(body.filter.hits, AS_UINT32, 0, UINT32_MAX),
    ONE(body.spin, AS_BOOL, 0, 1),
    ONE(body.fixed, AS_BOOL, 0, 1),
    ONE(body.sensor, AS_BOOL, 0, 1),
};
#undef OF

#define OF Carried
static const RowColumn carried_columns[] = {
    ONE(body.flags, AS_UINT16, 0, UINT16_MAX),
    ONE(has_touches, AS_BOOL, 0, 1),
    PAIR(body.pace.x, body.pace.y, AS_DOUBLE, SPEEDY),
    PAIR(velocity.start.x, velocity.start.y, AS_DOUBLE, SPEEDY),
    PAIR(velocity.end.x, velocity.end.y, AS_DOUBLE, SPEEDY),
    PAIR(velocity.contact.x, velocity.contact.y, AS_FLOAT, ANY),
    PAIR(drive.accel.x, drive.accel.y, AS_DOUBLE, ANY),
    PAIR(drive.damping, drive.drag, AS_FLOAT, 0, VAST),
    PAIR(drive.floor, drive.floor_static, AS_FLOAT, 0, VAST),
    ONE(drive.max_speed, AS_FLOAT, 0, MAX_SPEED),
    ONE(drive.resisted, AS_BOOL, 0, 1),
    PAIR(ledger.push.x, ledger.push.y, AS_DOUBLE, ANY),
    PAIR(ledger.gravity.x, ledger.gravity.y, AS_FLOAT, ANY),
    PAIR(ledger.wind.x, ledger.wind.y, AS_FLOAT, ANY),
    PAIR(ledger.pushed.x, ledger.pushed.y, AS_FLOAT, ANY),
    PAIR(ledger.grip.x, ledger.grip.y, AS_FLOAT, ANY),
};
#undef OF

#define OF Touches
#define SLOT(i) ONE(keys[i], AS_UINT32, 0, UINT32_MAX), PAIR(impulses[i].push, impulses[i].rub, AS_FLOAT, ANY)
static const RowColumn touch_columns[] = {
    ONE(used, AS_UINT16, 0, 255), ONE(seen, AS_UINT16, 0, 255), ONE(reported, AS_UINT16, 0, 255),
    SLOT(0), SLOT(1), SLOT(2), SLOT(3), SLOT(4), SLOT(5), SLOT(6), SLOT(7),
};
#undef OF

#define OF Overall
static const RowColumn overall_columns[] = {
    PAIR(blow.x, blow.y, AS_DOUBLE, ANY),
    ONE(ticks_since_look, AS_UINT32, 0, MAX_RATE),
    ONE(next_key, AS_UINT32, 0, BARRIER_BIT),
    ONE(alarms, AS_UINT32, 0, MAX_ALARMS),
    ONE(all_stale, AS_BOOL, 0, 1),
};
#undef OF

#define OF Circle
static const RowColumn alarm_columns[] = {
    PAIR(x, y, AS_FLOAT, -MAX_COORDINATE, MAX_COORDINATE), ONE(radius, AS_FLOAT, 0, 2 * MAX_RADIUS)};
#undef OF

#define OF Wall
static const RowColumn wall_columns[] = {
    ONE(first_key, AS_UINT32, BARRIER_BIT + EDGE_COUNT, UINT32_MAX)};
#undef OF

#define OF Link
static const RowColumn link_columns[] = {ONE(impulse, AS_FLOAT, ANY), PAIR(total.x, total.y, AS_DOUBLE, ANY)};
#undef OF
// clang-format on

#define START_WRITING(columns, out) rows_start_writing(columns, COUNT_OF(columns), out)
#define START_READING(columns, in) rows_start_reading(columns, COUNT_OF(columns), in)

#define COPY_LIST(to, from, list)                                                                  \
    ((to)->list.count = (to)->list.capacity = (from)->list.count,                                  \
     (to)->list.items =                                                                            \
         memory_copy((from)->list.items, (from)->list.count * list_item_size(&(from)->list)))

World *world_copy(const World *world) {
    World *copy = memory_zeroed(1, sizeof *copy);
    *copy = (World){.def = world->def,
                    .blow = world->blow,
                    .count = world->count,
                    .removed_count = world->removed_count,
                    .last_geometry_id = world->last_geometry_id,
                    .all_stale = world->all_stale,
                    .walls.next_key = world->walls.next_key,
                    .sleepers.ticks_since_look = world->sleepers.ticks_since_look};
#define COPY(array) copy->array = memory_copy(world->array, world->count * sizeof *world->array);
    COPY(bodies)
    EACH_SIDE_ARRAY(COPY)
    COPY_LIST(copy, world, touches.entries);
    COPY_LIST(copy, world, sleepers.alarms);
    COPY_LIST(copy, world, walls.list);
    COPY_LIST(copy, world, zones.list);
    COPY_LIST(copy, world, links.list);
    list_each (wall, &copy->walls.list)
        wall->def.shape = shape_copy(&wall->def.shape);
    list_each (zone, &copy->zones.list)
        zone->shape = shape_copy(&zone->shape);
    return copy;
}

void world_write_movers(const World *world, Buffer *out) {
    buffer_add_varint(out, world_mover_count(world));
    Rows rows = START_WRITING(defined_columns, out);
    for (uint32_t mover = 0; mover < world->count; mover++)
        if (!(world->bodies[mover].flags & BODY_REMOVED))
            rows_write(&rows, &(Defined){world->traits[mover].id, mover_definition(world, mover)},
                       out);
}

bool world_read_movers(World *world, Reader *in) {
    uint32_t count = read_varint32(in);
    Rows rows = START_READING(defined_columns, in);
    in->failed |= count > MAX_MOVERS;
    for (uint32_t last = 0; count && !in->failed; count--) {
        Defined defined = {.body = BODY_DEFAULTS};
        in->failed |= !rows_read(&rows, &defined, in) || defined.id <= last;
        if (!in->failed)
            world_add_mover(world, last = defined.id, &defined.body);
    }
    return !in->failed;
}

void world_write_engine(const World *world, Buffer *out) {
    Rows rows = START_WRITING(overall_columns, out);
    rows_write(&rows,
               &(Overall){world->blow, world->sleepers.ticks_since_look, world->walls.next_key,
                          world->sleepers.alarms.count, world->all_stale},
               out);
    rows = START_WRITING(alarm_columns, out);
    list_each (alarm, &world->sleepers.alarms)
        rows_write(&rows, alarm, out);
    rows = START_WRITING(wall_columns, out);
    list_each (wall, &world->walls.list)
        rows_write(&rows, wall, out);
    rows = START_WRITING(link_columns, out);
    list_each (link, &world->links.list)
        rows_write(&rows, link, out);
    rows = START_WRITING(carried_columns, out);
    Rows touch_rows = START_WRITING(touch_columns, out);
    for (uint32_t mover = 0; mover < world->count; mover++) {
        uint32_t touches = world->traits[mover].touches;
        if (world->bodies[mover].flags & BODY_REMOVED)
            continue;
        rows_write(&rows,
                   &(Carried){world->bodies[mover], world->velocities[mover], world->drives[mover],
                              world->ledgers[mover], touches},
                   out);
        if (touches)
            rows_write(&touch_rows, &world->touches.entries.items[touches], out);
    }
}

static void read_carried(World *world, uint32_t mover, Rows *rows, Rows *touch_rows, Reader *in) {
    // These follow from its definition, or are clear between ticks.
    const uint32_t kept = BODY_FIXED | BODY_SENSOR | BODY_SPINS | BODY_REMOVED | BODY_INDEXED |
                          BODY_GUIDED | BODY_AT_WALL;
    Carried carried = {.body = world->bodies[mover], .ledger = world->ledgers[mover]};
    if (!rows_read(rows, &carried, in))
        return;
    carried.body.flags = (uint16_t)((carried.body.flags & ~kept) |
                                    (world->bodies[mover].flags & (kept | BODY_LINKED)));
    world->bodies[mover] = carried.body;
    world->velocities[mover] = carried.velocity;
    world->drives[mover] = carried.drive;
    world->ledgers[mover] = carried.ledger;
    world->sleepers.count += (carried.body.flags & BODY_ASLEEP) != 0;
    if (!carried.has_touches)
        return;
    touch_add(&world->touches, &world->traits[mover].touches, 0);
    rows_read(touch_rows, &world->touches.entries.items[world->traits[mover].touches], in);
}

bool world_read_engine(World *world, Reader *in) {
    Overall overall = {0};
    Rows rows = START_READING(overall_columns, in);
    rows_read(&rows, &overall, in);
    world->blow = overall.blow;
    world->sleepers.ticks_since_look = overall.ticks_since_look;
    world->walls.next_key = overall.next_key;
    world->all_stale = overall.all_stale;
    list_clear_to(&world->sleepers.alarms, overall.alarms);
    rows = START_READING(alarm_columns, in);
    list_each (alarm, &world->sleepers.alarms)
        rows_read(&rows, alarm, in);
    rows = START_READING(wall_columns, in);
    list_each (wall, &world->walls.list)
        in->failed |= !rows_read(&rows, wall, in) ||
                      wall->first_key > UINT32_MAX - shape_side_count(&wall->def.shape, false);
    rows = START_READING(link_columns, in);
    list_each (link, &world->links.list)
        rows_read(&rows, link, in);
    rows = START_READING(carried_columns, in);
    Rows touch_rows = START_READING(touch_columns, in);
    for (uint32_t mover = 0; mover < world->count; mover++)
        read_carried(world, mover, &rows, &touch_rows, in);
    world->awake_stale = world->sleepers.stale = true;
    return !in->failed;
}

uint32_t world_last_geometry_id(const World *world) {
    return world->last_geometry_id;
}

void world_skip_geometry_ids(World *world, uint32_t last) {
    world->last_geometry_id = last;
}
