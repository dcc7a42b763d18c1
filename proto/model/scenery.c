#include "proto/model/scenery.h"

enum { PAGE_IS_FIRST = 1 << 0, PAGE_HAS_SETTING = 1 << 1 };

enum { ITEM_REMOVED, ITEM_WALL, ITEM_ZONE, ITEM_LINK };

// clang-format off
#define ONE(member, ...) {offsetof(OF, member), __VA_ARGS__}
#define VEC(member, ...) {offsetof(OF, member), __VA_ARGS__}, {offsetof(OF, member) + sizeof(double), __VA_ARGS__}
#define PLACE AS_DOUBLE, -MAX_COORDINATE, MAX_COORDINATE
#define FAR AS_DOUBLE, -4 * MAX_COORDINATE, 4 * MAX_COORDINATE
#define FORCE AS_DOUBLE_OR_UNSET, 0, MAX_FORCE
#define MEDIUM(of, type) \
    VEC(of gravity, type, -MAX_FORCE, MAX_FORCE), VEC(of wind, type, -2 * MAX_FORCE, 2 * MAX_FORCE), \
    ONE(of drag, type, 0, MAX_FORCE), ONE(of floor, type, 0, 100), ONE(of floor_static, AS_DOUBLE_OR_UNSET, 0, 100)
#define SHAPE \
    ONE(shape.kind, AS_UINT32, SHAPE_BOX, SHAPE_ARC), ONE(shape.point_count, AS_UINT32, 0, MAX_SHAPE_POINTS), \
    VEC(shape.box.low, PLACE), VEC(shape.box.high, PLACE), VEC(shape.centre, PLACE), \
    ONE(shape.radius, AS_DOUBLE, 0, MAX_COORDINATE), ONE(shape.from, PLACE), ONE(shape.to, PLACE)

#define OF Setting
static const RowColumn setting_columns[] = {
    VEC(world.size, AS_DOUBLE, 2 * MIN_RADIUS, MAX_WORLD_SIZE), ONE(world.edges, AS_UINT32, 0, EDGES_OPEN),
    ONE(world.rate, AS_UINT32, MIN_RATE, MAX_RATE), MEDIUM(world.medium., AS_DOUBLE),
    ONE(max_blow, AS_DOUBLE, 0, MAX_FORCE),
};
#undef OF

#define OF WallDef
static const RowColumn wall_columns[] = {
    SHAPE, ONE(bounce, AS_DOUBLE_OR_UNSET, 0, 1), ONE(friction, AS_DOUBLE_OR_UNSET, 0, 100),
    ONE(filter.layer, AS_UINT32, 0, UINT32_MAX), ONE(filter.hits, AS_UINT32, 0, UINT32_MAX),
    VEC(one_way, AS_DOUBLE_OR_UNSET, -1e9, 1e9),
};
#undef OF

#define OF ZoneDef
static const RowColumn zone_columns[] = {SHAPE, MEDIUM(medium., AS_DOUBLE_OR_UNSET)};
#undef OF

#define OF LinkDef
static const RowColumn link_columns[] = {
    ONE(type, AS_UINT32, 0, LINK_WELD), ONE(a, AS_UINT32, 1, INT32_MAX), ONE(b, AS_UINT32, 0, INT32_MAX),
    VEC(anchor, PLACE), VEC(point_a, FAR), VEC(point_b, FAR),
    ONE(length, AS_DOUBLE, 0, 16 * MAX_COORDINATE), ONE(stiffness, FORCE), ONE(damping, AS_DOUBLE, 0, MAX_FORCE),
    ONE(breaks_at, FORCE), ONE(collide, AS_BOOL, 0, 1), VEC(axis, AS_DOUBLE, -1e9, 1e9),
    ONE(angle, AS_DOUBLE, -1e19, 1e19), VEC(limits, AS_DOUBLE_OR_UNSET, -1e6, 1e6),
    ONE(motor, AS_DOUBLE_OR_UNSET, -MAX_SPEED, MAX_SPEED), ONE(strength, FORCE),
};
#undef OF
// clang-format on

#define START_WRITING(columns) rows_start_writing(columns, COUNT_OF(columns), out)
#define START_READING(columns) rows_start_reading(columns, COUNT_OF(columns), in)

bool settings_equal(const Setting *a, const Setting *b) {
    Rows rows[2] = {{setting_columns, COUNT_OF(setting_columns), {0}},
                    {setting_columns, COUNT_OF(setting_columns), {0}}};
    rows_assume(&rows[0], a);
    rows_assume(&rows[1], b);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): UNSET must equal itself
    return memcmp(rows[0].last, rows[1].last, sizeof rows[0].last) == 0;
}

static void assume_defaults(SceneryCoder *coder) {
    rows_assume(&coder->walls, &(WallDef)WALL_DEFAULTS);
    rows_assume(&coder->zones, &(ZoneDef)ZONE_DEFAULTS);
    rows_assume(&coder->links, &(LinkDef)LINK_DEFAULTS);
}

// Writing

SceneryCoder scenery_start_page(uint32_t page, bool is_first, const Setting *setting, Buffer *out) {
    buffer_add_varint(out, page);
    buffer_add_byte(out, (is_first ? PAGE_IS_FIRST : 0) | (setting ? PAGE_HAS_SETTING : 0));
    if (setting) {
        Rows rows = START_WRITING(setting_columns);
        rows_write(&rows, setting, out);
    }
    SceneryCoder coder = {.walls = START_WRITING(wall_columns)};
    coder.zones = START_WRITING(zone_columns);
    coder.links = START_WRITING(link_columns);
    assume_defaults(&coder);
    return coder;
}

static void write_shaped(uint8_t kind, Rows *rows, const void *def, const Shape *shape,
                         Buffer *out) {
    buffer_add_byte(out, kind);
    rows_write(rows, def, out);
    for (uint32_t i = 0; i < shape->point_count; i++) {
        buffer_add_double(out, shape->points[i].x);
        buffer_add_double(out, shape->points[i].y);
    }
}

void scenery_write_item(SceneryCoder *coder, const World *world, uint32_t id, Buffer *out) {
    const WallDef *wall = world_wall_after(world, id - 1);
    const ZoneDef *zone = world_zone_after(world, id - 1);
    LinkDef link = world_link_after(world, id - 1);
    buffer_add_varint(out, id);
    if (wall && wall->tag.id == id) {
        write_shaped(ITEM_WALL, &coder->walls, wall, &wall->shape, out);
    } else if (zone && zone->tag.id == id) {
        write_shaped(ITEM_ZONE, &coder->zones, zone, &zone->shape, out);
    } else if (link.tag.id == id) {
        buffer_add_byte(out, ITEM_LINK);
        rows_write(&coder->links, &link, out);
    } else {
        buffer_add_byte(out, ITEM_REMOVED);
    }
}

void scenery_write_removal(uint32_t id, Buffer *out) {
    buffer_add_varint(out, id);
    buffer_add_byte(out, ITEM_REMOVED);
}

void scenery_end_page(bool completes, Buffer *out) {
    buffer_add_varint(out, 0);
    buffer_add_byte(out, completes);
}

// Reading

void scenery_clear(Scenery *scenery) {
    list_each (wall, &scenery->walls)
        shape_free(&wall->shape);
    list_each (zone, &scenery->zones)
        shape_free(&zone->shape);
    Scenery old = *scenery;
    *scenery = (Scenery){.version = old.version + 1};
    list_free(&old.walls);
    list_free(&old.zones);
    list_free(&old.links);
}

static void remove_shape(Scenery *scenery, Shape *shape) {
    scenery->points -= shape->point_count + 1;
    shape_free(shape);
    scenery->version++;
}

static void remove_item(Scenery *scenery, uint32_t id) {
    uint32_t wall = list_seek_id(&scenery->walls, id), zone = list_seek_id(&scenery->zones, id),
             link = list_seek_id(&scenery->links, id);
    if (list_find_id(&scenery->walls, id)) {
        remove_shape(scenery, &scenery->walls.items[wall].shape);
        list_remove(&scenery->walls, wall);
    } else if (list_find_id(&scenery->zones, id)) {
        remove_shape(scenery, &scenery->zones.items[zone].shape);
        list_remove(&scenery->zones, zone);
    } else if (list_find_id(&scenery->links, id)) {
        list_remove(&scenery->links, link);
    }
}

// Returns whether the shape is sound. Only then does it own any points.
static bool read_points(Scenery *scenery, Shape *shape, Reader *in) {
    bool is_round = shape->kind == SHAPE_CIRCLE || shape->kind == SHAPE_ARC;
    in->failed |= (shape->kind == SHAPE_POINTS ? shape->point_count < 2 : shape->point_count) ||
                  (is_round && shape->radius == 0) ||
                  (shape->kind == SHAPE_ARC && shape_sweep(shape) <= 0) ||
                  scenery->points > 3 * (MAX_WALL_SEGMENTS + MAX_ZONE_SEGMENTS);
    if (in->failed)
        return false;
    shape->points = shape->point_count ? memory_zeroed(shape->point_count, sizeof(Vec)) : NULL;
    for (uint32_t i = 0; i < shape->point_count; i++) {
        shape->points[i].x = read_double(in);
        shape->points[i].y = read_double(in);
        in->failed |= !box_contains(box_around((Vec){0, 0}, MAX_COORDINATE), shape->points[i]);
    }
    if (in->failed)
        shape_free(shape);
    scenery->points += shape->point_count + 1;
    scenery->version++;
    return !in->failed;
}

static bool is_sound_link(const LinkDef *link) {
    return link->a != link->b && is_set(link->limits.low) == is_set(link->limits.high) &&
           !(link->limits.low > link->limits.high);
}

#define INSERT(list, def)                                                                          \
    do {                                                                                           \
        uint32_t position = list_seek_id(list, id);                                                \
        list_insert(list, position, def);                                                          \
    } while (0)

static void read_item(Scenery *scenery, SceneryCoder *coder, uint32_t id, Reader *in) {
    uint8_t kind = read_byte(in);
    WallDef wall = WALL_DEFAULTS;
    ZoneDef zone = ZONE_DEFAULTS;
    LinkDef link = LINK_DEFAULTS;
    wall.tag.id = zone.tag.id = link.tag.id = id;
    remove_item(scenery, id);
    if (kind == ITEM_WALL && rows_read(&coder->walls, &wall, in) &&
        read_points(scenery, &wall.shape, in))
        INSERT(&scenery->walls, wall);
    else if (kind == ITEM_ZONE && rows_read(&coder->zones, &zone, in) &&
             zone.shape.kind != SHAPE_ARC && read_points(scenery, &zone.shape, in))
        INSERT(&scenery->zones, zone);
    else if (kind == ITEM_LINK && rows_read(&coder->links, &link, in) && is_sound_link(&link) &&
             scenery->links.count < 2 * MAX_LINKS)
        INSERT(&scenery->links, link);
    else
        in->failed |= kind != ITEM_REMOVED;
}

static void read_page(Scenery *scenery, Reader *in) {
    uint32_t page = read_varint32(in);
    uint8_t flags = read_byte(in);
    if (flags & PAGE_IS_FIRST)
        scenery_clear(scenery);
    in->failed |= flags & PAGE_IS_FIRST ? !(flags & PAGE_HAS_SETTING)
                                        : !scenery->page || page != scenery->page + 1;
    scenery->page = page;
    if (flags & PAGE_HAS_SETTING) {
        Rows rows = START_READING(setting_columns);
        scenery->setting = (Setting){.world = WORLD_DEFAULTS};
        rows_read(&rows, &scenery->setting, in);
        scenery->version++;
    }
    SceneryCoder coder = {.walls = START_READING(wall_columns)};
    coder.zones = START_READING(zone_columns);
    coder.links = START_READING(link_columns);
    assume_defaults(&coder);
    for (uint32_t id; !in->failed && (id = read_varint32(in));)
        read_item(scenery, &coder, id, in);
    scenery->is_complete = read_byte(in);
}

void scenery_take_page(Scenery *scenery, Reader in) {
    read_page(scenery, &in);
    if (in.failed)
        scenery_clear(scenery);
}
