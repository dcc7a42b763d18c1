#include "tests/bench/engine_jostle.h"

World *bench_world(const BenchScene *scene, WorldOptions options) {
    WorldDef def = WORLD_DEFAULTS;
    def.size = scene->size;
    def.rate = BENCH_RATE;
    def.medium.gravity = scene->gravity;
    World *world = world_create(&def, options);
    BodyDef body = body_defaults();
    body.bounce = scene->bounce;
    body.friction = scene->friction;
    body.damping = scene->damping;
    body.spin = true;
    for (uint32_t i = 0; i < scene->discs.count; i++) {
        const Disc *disc = &scene->discs.items[i];
        body.at = disc->at;
        body.velocity = disc->velocity;
        body.radius = disc->radius;
        body.mass = disc->mass;
        world_add_mover(world, i + 1, &body);
    }
    return world;
}

static void *create(const BenchScene *scene) {
    return bench_world(scene, (WorldOptions){.sleepless = true});
}

static void push(void *world, uint32_t disc, Vec force) {
    world_set_push(world, disc + 1, force);
}

static void step(void *world) {
    world_step(world);
}

static void read_disc(void *world, uint32_t disc, Vec *at, Vec *velocity) {
    BodyDef body;
    world_get_mover(world, disc + 1, &body);
    *at = body.at;
    *velocity = body.velocity;
}

static void destroy(void *world) {
    world_destroy(world);
}

const BenchEngine bench_jostle = {"Jostle", create, push, step, read_disc, destroy};
