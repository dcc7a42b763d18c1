#include "tests/bench/engine_jostle.h"

World *bench_world(const BenchScene *scene, WorldOptions options) {
    WorldDef def = WORLD_DEFAULTS;
    def.size = scene->size;
    def.rate = BENCH_RATE;
    def.edges = scene->is_open ? EDGES_OPEN : EDGES_BOUNCE;
    def.medium.gravity = scene->gravity;
    World *world = world_create(&def, options);
    for (uint32_t i = 0; i < scene->bodies.count; i++)
        world_add_mover(world, i + 1, &scene->bodies.items[i]);
    list_each (wall, &scene->walls)
        world_put_wall(world, wall);
    list_each (link, &scene->links)
        world_put_link(world, link);
    return world;
}

static void *create(const BenchScene *scene) {
    return bench_world(scene, (WorldOptions){.sleepless = !scene->may_sleep});
}

static void push(void *world, uint32_t body, Vec force) {
    world_set_push(world, body + 1, force);
}

static void step(void *world) {
    world_step(world);
}

static void read_body(void *world, uint32_t body, Pose *pose, Twist *velocity) {
    BodyDef def;
    world_get_mover(world, body + 1, &def);
    *pose = pose_of(def.at, def.angle);
    *velocity = (Twist){def.velocity, def.omega};
}

static void destroy(void *world) {
    world_destroy(world);
}

const BenchEngine bench_jostle = {"Jostle", create, push, step, read_body, destroy};
