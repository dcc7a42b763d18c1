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
