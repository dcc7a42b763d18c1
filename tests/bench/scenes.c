#include "tests/bench/scenes.h"

#include "tests/bench/rigid_scenes.h"

#define RADIUS 0.5

double bench_uniform(BenchScene *scene) {
    scene->random ^= scene->random << 13;
    scene->random ^= scene->random >> 17;
    scene->random ^= scene->random << 5;
    return (scene->random >> 8) * 0x1p-24;
}

Vec bench_push(BenchScene *scene) {
    double angle = 2 * PI * bench_uniform(scene);
    return (Vec){50 * cos(angle), 50 * sin(angle)};
}

static void lay_lattice(BenchScene *scene, BodyDef disc, uint32_t count, double fill,
                        double speed) {
    double side = sqrt(count * PI * RADIUS * RADIUS / fill);
    uint32_t columns = (uint32_t)ceil(sqrt(count));
    scene->size = (Vec){side, side};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / columns;
        disc.at = (Vec){(i % columns + 0.5) * side / columns, (row + 0.5) * side / columns};
        if (speed > 0) {
            disc.velocity.x = speed * (2 * bench_uniform(scene) - 1);
            disc.velocity.y = speed * (2 * bench_uniform(scene) - 1);
        }
        list_push(&scene->bodies, disc);
    }
}

static void stack_pile(BenchScene *scene, BodyDef disc, uint32_t count) {
    scene->size = (Vec){100, 200};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / 90;
        disc.at =
            (Vec){1.05 + 1.1 * (i % 90) + 0.08 * (bench_uniform(scene) - 0.5), 0.6 + 1.1 * row};
        list_push(&scene->bodies, disc);
    }
}

BenchScene bench_scene(const char *name, uint32_t count) {
    BenchScene scene = {.name = name, .steps = 600, .random = 12345};
    BodyDef disc = body_defaults();
    disc.radius = RADIUS;
    disc.spin = true;
    disc.bounce = 0;
    disc.friction = 0.3;
    if (strcmp(name, "gas") == 0) {
        disc.bounce = 1;
        disc.friction = 0;
        lay_lattice(&scene, disc, count, 0.2, 5);
    } else if (strcmp(name, "pile") == 0) {
        scene.gravity = (Vec){0, -9.8};
        scene.steps = 1200;
        stack_pile(&scene, disc, count);
    } else if (strcmp(name, "arena") == 0) {
        disc.damping = 1;
        scene.is_pushed = true;
        lay_lattice(&scene, disc, count, 0.4, 0);
    } else {
        lay_rigid_scene(&scene);
    }
    return scene;
}

void bench_scene_free(BenchScene *scene) {
    list_each (wall, &scene->walls)
        shape_free(&wall->shape);
    list_each (shape, &scene->shapes)
        compound_release(*shape);
    list_free(&scene->bodies);
    list_free(&scene->links);
    list_free(&scene->walls);
    list_free(&scene->shapes);
}
