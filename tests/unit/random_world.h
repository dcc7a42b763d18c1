// Seeded worlds with a bit of everything, for the golden hash and the property tests.
#pragma once

#include "base/random.h"
#include "physics/world.h"

// On a lattice of 4 m cells, so that none overlap at the start.
static inline void add_random_movers(World *world, Random *random, Vec corner, uint32_t side,
                                     BodyDef body, double speed) {
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t row = i / side;
        body.at = vec_add(corner, (Vec){2 + 4.0 * (i % side), 2 + 4.0 * row});
        body.velocity = vec_scale(random_in_disc(random), speed);
        body.radius = random_between(random, 0.2, 1.9);
        body.mass = random_between(random, 0.5, 8);
        body.spin = random_below(random, 2);
        world_add_mover(world, world_mover_count(world) + 1, &body);
    }
}

static inline uint32_t add_wall(World *world, Shape shape) {
    WallDef wall = WALL_DEFAULTS;
    wall.shape = shape;
    return world_put_wall(world, &wall);
}

// A box, a capsule, a star-shaped polygon or a compound of those, about 1 m across its radius.
static inline Compound *random_shape(Random *random) {
    Part parts[3];
    Vec points[3][8];
    uint32_t count = random_below(random, 4) ? 1 : 3;
    for (uint32_t i = 0; i < count; i++) {
        Part *part = &parts[i];
        *part =
            (Part){.kind = (PartKind)random_below(random, PART_KIND_COUNT), .points = points[i]};
        part->at = count > 1 ? random_in_disc(random) : part->at;
        part->angle = random_between(random, -3, 3);
        part->size.x = part->kind == PART_CIRCLE ? 0 : random_between(random, 0.3, 2);
        part->size.y = random_between(random, 0.15, 0.8);
        part->point_count = part->kind == PART_POLYGON ? 4 + random_below(random, 5) : 0;
        for (uint32_t k = 0; k < part->point_count; k++)
            points[i][k] = vec_scale(vec_at_angle(2 * PI * k / part->point_count),
                                     random_between(random, 0.4, 1));
        const char *flaw = part_check(part);
        assert(!flaw);
    }
    return compound_create(parts, count);
}

static inline void give_random_shape(World *world, uint32_t id, Random *random) {
    BodyDef body;
    world_get_mover(world, id, &body);
    body.shape = random_shape(random);
    body.spin = true;
    body.omega = random_between(random, -4, 4);
    world_set_mover(world, id, &body);
    compound_release(body.shape);
}

// Of any type, tied as the movers stand. `b` may be 0. It has no damper and no motor.
static inline LinkDef random_link(const World *world, Random *random, LinkType type, uint32_t a,
                                  uint32_t b) {
    LinkDef link = LINK_DEFAULTS;
    BodyDef first, second = {0};
    world_get_mover(world, link.a = a, &first);
    link.anchor = second.at = vec_add_scaled(first.at, random_in_disc(random), 4 * first.radius);
    if (b)
        world_get_mover(world, link.b = b, &second);
    link.type = type;
    link.stiffness = type == LINK_SPRING ? first.mass * random_between(random, 10, 1000) : UNSET;
    link.point_a = vec_scale(random_in_disc(random), first.spin ? first.radius : 0);
    if (link_is_joint(type)) {
        Pose pose_a = pose_of(first.at, first.angle), pose_b = pose_of(second.at, second.angle);
        Vec at = vec_lerp(first.at, second.at, 0.5);
        link.point_a = pose_to_own(&pose_a, at);
        link.point_b = pose_to_own(&pose_b, at);
        link.axis = vec_at_angle(random_between(random, 0, 6));
        link.collide = false;
    }
    return link;
}

// 144 movers in a box of 48 m, with walls, zones, links, a paddle and sensors.
static inline World *busy_world(uint64_t seed, WorldOptions options) {
    Random random = {seed};
    WorldDef def = WORLD_DEFAULTS;
    def.size = (Vec){48, 48};
    def.medium.gravity = (Vec){0, -9.8};
    World *world = world_create(&def, options);
    BodyDef body = body_defaults();
    body.bounce = random_between(&random, 0.2, 0.8);
    add_random_movers(world, &random, (Vec){0, 0}, 12, body, 20);
    for (uint32_t id = 5; id <= 144; id += 7) {
        world_get_mover(world, id, &body);
        body.fixed = id == 19;
        body.sensor = id % 5 == 0;
        body.damping = id % 2 ? 0.5 : 0;
        body.max_speed = id % 3 ? UNSET : 6;
        world_set_mover(world, id, &body);
    }
    Vec points[] = {{0, 20}, {12, 16}, {20, 16}, {24, 20}};
    add_wall(world,
             (Shape){.kind = SHAPE_POINTS, .points = points, .point_count = COUNT_OF(points)});
    add_wall(world, (Shape){.kind = SHAPE_CIRCLE, .centre = {36, 28}, .radius = 5});
    ZoneDef zone = ZONE_DEFAULTS;
    zone.shape = (Shape){.kind = SHAPE_BOX, .box = {{24, 0}, {48, 10}}};
    zone.medium.drag = 2;
    zone.medium.floor = 0.2;
    world_put_zone(world, &zone);
    for (uint32_t i = 0; i < 9; i++) {
        LinkDef link = LINK_DEFAULTS;
        link.type = (LinkType)(i % 3);
        link.a = 133 + i;
        link.b = i ? link.a + 1 : 0;
        link.anchor = (Vec){8, 47};
        link.stiffness = 80;
        world_put_link(world, &link);
    }
    return world;
}

// The same with shapes, joints, an arc, a ledge, an attractor and a lifetime.
static inline World *rigid_world(uint64_t seed, WorldOptions options) {
    World *world = busy_world(seed, options);
    Random random = {~seed};
    for (uint32_t id = 1; id <= 144; id += 1 + id % 3)
        give_random_shape(world, id, &random);
    for (uint32_t i = 0; i < 18; i++) {
        uint32_t a = 61 + 2 * i;
        LinkDef link =
            random_link(world, &random, (LinkType)(i % 6), a, i % 7 && a % 12 > 2 ? a - 2 : 0);
        link.breaks_at = i % 4 ? UNSET : 3000;
        if (link.type == LINK_HINGE || link.type == LINK_SLIDER) {
            link.limits = (Range){-1, 2};
            link.motor = i % 12 < 6 ? 1 : UNSET;
            link.strength = 50;
        }
        world_put_link(world, &link);
    }
    add_wall(world,
             (Shape){.kind = SHAPE_ARC, .centre = {12, 9}, .radius = 7, .from = 3.5, .to = 6});
    WallDef ledge = WALL_DEFAULTS;
    ledge.shape =
        (Shape){.kind = SHAPE_POINTS, .points = (Vec[]){{28, 12}, {44, 12}}, .point_count = 2};
    ledge.one_way = (Vec){0, 1};
    world_put_wall(world, &ledge);
    BodyDef body;
    world_get_mover(world, 130, &body);
    body.attracts = 200;
    body.lifetime = 3;
    world_set_mover(world, 130, &body);
    return world;
}

// Enough small spinning shapes to make a world busy, in rows of 21 that are 1 m apart.
enum { THRONG = 420 };

static inline void add_throng(World *world, Random *random, Vec corner, BodyDef body,
                              double speed) {
    Compound *shapes[8];
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        shapes[i] = random_shape(random);
    body.spin = true;
    for (uint32_t i = 0; i < THRONG; i++) {
        uint32_t row = i / 21;
        body.at = vec_add(corner, (Vec){0.5 + i % 21, 0.5 + row});
        body.velocity = vec_scale(random_in_disc(random), speed);
        body.omega = random_between(random, 1, 3);
        body.radius = random_between(random, 0.25, 0.48);
        body.mass = random_between(random, 0.5, 3);
        body.shape = shapes[i % COUNT_OF(shapes)];
        world_add_mover(world, world_mover_count(world) + 1, &body);
    }
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        compound_release(shapes[i]);
}

// Knots that are each tied to every other make a mover's linkage a mesh. They are light, and touch
// nothing.
static inline void add_tangle(World *world, uint32_t mover) {
    BodyDef centre, knot = body_defaults();
    world_get_mover(world, mover, &centre);
    knot.at = centre.at;
    knot.velocity = centre.velocity;
    knot.mass = centre.mass / 100;
    knot.filter.hits = 0;
    LinkDef link = LINK_DEFAULTS;
    link.type = LINK_HINGE;
    for (uint32_t first = world_mover_count(world) + 1, id = first; id < first + 12; id++) {
        world_add_mover(world, link.a = id, &knot);
        for (uint32_t other = first; other < id + (id == first); other++) {
            link.b = id == first ? mover : other;
            world_put_link(world, &link);
        }
    }
}

// A busy world: a throng that falls on a ramp, with ragdolls' hinges, a mesh that has links of
// every type, and a pendulum that is factored.
static inline World *throng_world(uint64_t seed, WorldOptions options) {
    Random random = {seed};
    WorldDef def = WORLD_DEFAULTS;
    def.size = (Vec){36, 30};
    def.medium.gravity = (Vec){0, -9.8};
    World *world = world_create(&def, options);
    BodyDef body = body_defaults();
    body.bounce = 0.3;
    add_throng(world, &random, (Vec){0, 4}, body, 5);
    add_wall(world,
             (Shape){.kind = SHAPE_POINTS, .points = (Vec[]){{0, 3}, {14, 1}}, .point_count = 2});
    for (uint32_t a = 2; a < 100; a += 1 + a % 3 / 2) {
        LinkDef link = random_link(world, &random, LINK_HINGE, a, a - 1);
        link.limits = (Range){-0.5, 1};
        if (a % 21 > 1 && a % 3 != 1)
            world_put_link(world, &link);
    }
    for (uint32_t i = 0; i < 12; i++) {
        LinkDef link = random_link(world, &random, (LinkType)(i % 6), 401 + i, 400 + i);
        link.breaks_at = i == 11 ? 300 : UNSET;
        link.motor = i == 9 || i == 10 ? 0.5 : UNSET;
        link.strength = 20;
        world_put_link(world, &link);
    }
    add_tangle(world, 400);
    body.at = (Vec){34, 26};
    world_add_mover(world, world_mover_count(world) + 1, &body);
    LinkDef rod = LINK_DEFAULTS;
    rod.a = world_mover_count(world);
    rod.anchor = (Vec){30, 28};
    world_put_link(world, &rod);
    return world;
}
