// What the property tests share: empty worlds, extreme values, and the totals that physics
// conserves.
#pragma once

#include "physics/image.h"
#include "tests/unit/random_world.h"

// `seed.state` counts from 1.
#define EACH_SEED(random, count)                                                                   \
    for (Random random = {1}, seed = {1}; seed.state <= (count); random.state = ++seed.state)

typedef struct {
    Vec momentum;
    double angular_momentum; // about the centre of the world
    double kinetic, energy;  // the second includes gravity's and the springs'
} WorldTotals;

static inline WorldTotals totals_of(const World *world) {
    WorldTotals totals = {0};
    MoverState mover;
    BodyDef body;
    Vec centre = vec_scale(world_def(world)->size, 0.5);
    for (uint32_t cursor = 0; world_next_mover(world, &cursor, &mover);) {
        world_get_mover(world, mover.id, &body);
        double inertia = body_inertia(&body.parameters, body.shape);
        totals.momentum = vec_add_scaled(totals.momentum, body.velocity, body.mass);
        totals.angular_momentum +=
            body.mass * vec_cross(vec_sub(body.at, centre), body.velocity) + inertia * body.omega;
        totals.kinetic +=
            (body.mass * vec_length2(body.velocity) + inertia * square(body.omega)) / 2;
        totals.energy -= body.mass * vec_dot(world_def(world)->medium.gravity, body.at);
    }
    EACH_LINK (link, world)
        if (link.stiffness > 0 && link.type >= LINK_SPRING)
            totals.energy += link.stiffness / 2 *
                             square(world_link_state(world, link.tag.id).position -
                                    (link.type == LINK_SPRING ? link.length : 0));
    totals.energy += totals.kinetic;
    return totals;
}

static inline World *empty_world(double side, uint32_t rate) {
    WorldDef def = WORLD_DEFAULTS;
    def.size = (Vec){side, side};
    def.rate = rate;
    return world_create(&def, (WorldOptions){0});
}

static inline void add_gravity(World *world) {
    world_set_medium(world, &(Medium){.gravity = {0, -9.8}, .floor_static = UNSET});
}

static inline uint32_t add_box(World *world, BodyDef body, Vec size) {
    body.shape = compound_create(&(Part){PART_BOX, .size = size}, 1);
    body.radius = body.shape->radius;
    world_add_mover(world, world_mover_count(world) + 1, &body);
    compound_release(body.shape);
    return world_mover_count(world);
}

static inline BodyDef mover_of(const World *world, uint32_t id) {
    BodyDef body;
    world_get_mover(world, id, &body);
    return body;
}

static inline uint32_t add_link(World *world, LinkType type, uint32_t a, uint32_t b, double length,
                                double stiffness) {
    LinkDef link = LINK_DEFAULTS;
    link.type = type;
    link.a = a;
    link.b = b;
    link.length = length;
    link.stiffness = stiffness;
    return world_put_link(world, &link);
}

static inline BodyDef random_material(Random *random) {
    BodyDef body = body_defaults();
    body.bounce = clamp(random_between(random, -0.2, 1.2), 0, 1);
    body.friction = greater(random_between(random, -0.2, 1), 0);
    return body;
}

// Often at one end of the range, and otherwise even in its logarithm.
static inline double extreme(Random *random, double low, double high) {
    double share = clamp(random_between(random, -0.3, 1.3), 0, 1);
    return clamp(low * pow(high / low, share), low, high);
}

static inline void step(World *world, int ticks) {
    for (; ticks > 0; ticks--) {
        world_step(world);
        world_validate(world);
        world_reports(world)->count = 0;
    }
}

static inline Buffer image_of(const World *world) {
    Buffer bytes = {0};
    World *copy = world_copy(world);
    world_write_movers(copy, &bytes);
    world_write_shapes(copy, &bytes);
    world_write_engine(copy, &bytes);
    world_destroy(copy);
    return bytes;
}

// On the portable path, with the geometry of `world`: at most one wall, and links. It is NULL if
// the image is refused.
static inline World *world_of_image(const Buffer *bytes, const World *world) {
    Reader in = reader_of(bytes->items, bytes->count);
    World *copy = world_create(world_def(world), (WorldOptions){.portable = true});
    if (world_read_movers(copy, &in) && world_read_shapes(copy, &in)) {
        if (world_wall_after(world, 0))
            world_put_wall(copy, world_wall_after(world, 0));
        EACH_LINK (link, world) {
            world_skip_geometry_ids(copy, link.tag.id - 1);
            world_put_link(copy, &link);
        }
        world_skip_geometry_ids(copy, world_last_geometry_id(world));
        if (world_read_engine(copy, &in))
            return copy;
    }
    world_destroy(copy);
    return NULL;
}

static inline World *restored(const World *world) {
    Buffer bytes = image_of(world);
    World *copy = world_of_image(&bytes, world);
    assert(copy);
    list_free(&bytes);
    return copy;
}
