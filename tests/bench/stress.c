// What awkward scenes cost beside the plain gas, and what sleep saves.
// Usage: bench_stress [WORD], for only the cases whose name has that word.
#include <stdio.h>

#include "base/random.h"
#include "tests/bench/engine_jostle.h"
#include "tests/bench/measure.h"

enum { DISCS = 10000, TURNS = 10, STEPS_PER_TURN = 60 };

static World *plain_gas(void) {
    BenchScene scene = bench_scene("gas", DISCS);
    World *world = bench_world(&scene, (WorldOptions){.sleepless = true});
    bench_scene_free(&scene);
    return world;
}

// The gas with radii from 0.05 to 0.5 m, and beside it discs of 2 to 50 m in a strip of their own.
static World *mixed_radii(void) {
    static const double radii[] = {50, 20, 10, 5, 5, 2, 2, 2, 2, 2};
    BenchScene scene = bench_scene("gas", DISCS);
    double y = 0;
    for (uint32_t i = 0; i < DISCS; i++) {
        BodyDef *disc = &scene.bodies.items[i];
        disc->radius = i < COUNT_OF(radii) ? radii[i] : 0.05 * pow(10, bench_uniform(&scene));
        disc->mass = square(2 * disc->radius);
        if (i < COUNT_OF(radii)) {
            disc->at = (Vec){scene.size.x + disc->radius, y + disc->radius};
            y += 2 * disc->radius + 1;
        }
    }
    scene.size = (Vec){scene.size.x + 101, y + 1};
    World *world = bench_world(&scene, (WorldOptions){.sleepless = true});
    bench_scene_free(&scene);
    return world;
}

// Each is a metre long, and lies between two columns of the starting lattice.
static World *many_walls(void) {
    World *world = plain_gas();
    double cell = world_def(world)->size.x / 100;
    for (int i = 0; i < DISCS; i += 2) {
        int row = i / 100;
        Vec middle = {(i % 100 + row % 2) * cell, (row + 0.5) * cell},
            points[] = {{middle.x, middle.y - 0.5}, {middle.x, middle.y + 0.5}};
        WallDef wall = WALL_DEFAULTS;
        wall.shape = (Shape){.kind = SHAPE_POINTS, .points = points, .point_count = 2};
        world_put_wall(world, &wall);
    }
    return world;
}

// Boxes and circles from 2 to 8 m across, each with a wind of its own.
static World *many_zones(void) {
    World *world = plain_gas();
    Random random = {1};
    for (int i = 0; i < 500; i++) {
        Vec centre = random_in_box(&random, (Box){.high = world_def(world)->size});
        double reach = random_between(&random, 1, 4);
        ZoneDef zone = ZONE_DEFAULTS;
        zone.shape = (Shape){.kind = i % 2 ? SHAPE_BOX : SHAPE_CIRCLE,
                             .box = box_around(centre, reach),
                             .centre = centre,
                             .radius = reach};
        zone.medium.wind = vec_scale(random_in_disc(&random), 0.1);
        world_put_zone(world, &zone);
    }
    return world;
}

// The same gas in a pen in the middle of the largest world.
static World *crowd_in_vast_world(void) {
    BenchScene scene = bench_scene("gas", DISCS);
    Vec corner = {5000, 5000};
    WallDef pen = WALL_DEFAULTS;
    pen.shape = (Shape){.kind = SHAPE_BOX, .box = {corner, vec_add(corner, scene.size)}};
    scene.size = (Vec){MAX_WORLD_SIZE, MAX_WORLD_SIZE};
    list_each (disc, &scene.bodies)
        disc->at = vec_add(disc->at, corner);
    World *world = bench_world(&scene, (WorldOptions){.sleepless = true});
    world_put_wall(world, &pen);
    bench_scene_free(&scene);
    return world;
}

static double time_steps(World *world, int steps) {
    double start = cpu_ms();
    for (int i = 0; i < steps; i++) {
        world_step(world);
        world_reports(world)->count = 0;
    }
    return (cpu_ms() - start) / steps;
}

static World *settled_pile(void) {
    BenchScene scene = bench_scene("pile", DISCS);
    World *world = bench_world(&scene, (WorldOptions){0});
    time_steps(world, 2 * scene.steps);
    bench_scene_free(&scene);
    return world;
}

// The arena at rest, but for one disc that is pushed about.
static World *one_stirring(void) {
    BenchScene scene = bench_scene("arena", DISCS);
    World *world = bench_world(&scene, (WorldOptions){0});
    time_steps(world, 60);
    world_set_push(world, DISCS / 2 + 10, (Vec){5, 1});
    bench_scene_free(&scene);
    return world;
}

static void compare(const char *name, World *world) {
    World *plain = plain_gas();
    double ms = 0, plain_ms = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        plain_ms += time_steps(plain, STEPS_PER_TURN) / TURNS;
        ms += time_steps(world, STEPS_PER_TURN) / TURNS;
    }
    printf("%-30s %8.3f %10.2f %7u\n", name, ms, ms / plain_ms, world_awake_count(world));
    world_destroy(plain);
    world_destroy(world);
}

static double deepest_overlap(const World *world) {
    static Vec at[DISCS];
    double nearest2 = 1;
    MoverState mover;
    for (uint32_t cursor = 0, i = 0; world_next_mover(world, &cursor, &mover); i++) {
        at[i] = mover.at;
        for (uint32_t j = 0; j < i; j++)
            nearest2 = lesser(nearest2, vec_length2(vec_sub(at[i], at[j])));
    }
    return 1 - sqrt(nearest2);
}

static void spawn_on_one_point(void) {
    WorldDef def = WORLD_DEFAULTS;
    def.size = (Vec){1000, 1000};
    def.medium.floor = 0.2;
    double heap = heap_megabytes(), slowest = 0, fastest = 0;
    World *world = world_create(&def, (WorldOptions){0});
    BodyDef body = body_defaults();
    body.at = (Vec){500, 500};
    for (uint32_t id = 1; id <= DISCS; id++)
        world_add_mover(world, id, &body);
    int seconds = 0;
    for (; seconds < 120 && deepest_overlap(world) > 0.05; seconds += 2) {
        for (int tick = 0; tick < 2 * BENCH_RATE; tick++) {
            slowest = greater(slowest, time_steps(world, 1));
            MoverState mover;
            for (uint32_t cursor = 0; world_next_mover(world, &cursor, &mover);)
                fastest = greater(fastest, vec_length(mover.velocity));
        }
    }
    printf("%d movers on one point: the deepest overlap is %.0f mm after %d s; fastest mover %.0f "
           "m/s, slowest step %.1f ms, %.1f MB\n",
           DISCS, 1e3 * deepest_overlap(world), seconds, fastest, slowest, heap_megabytes() - heap);
    world_destroy(world);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        World *(*make)(void);
    } cases[] = {
        {"radii from 0.05 to 50 m", mixed_radii},
        {"5,000 walls", many_walls},
        {"500 zones", many_zones},
        {"a crowd in a 10 km world", crowd_in_vast_world},
        {"a pile at rest", settled_pile},
        {"at rest, but for one", one_stirring},
    };

    const char *word = argc > 1 ? argv[1] : "";
    puts("10,000 discs                    ms/step  ×plain gas   awake");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (strstr(cases[i].name, word))
            compare(cases[i].name, cases[i].make());
    if (strstr("one point", word))
        spawn_on_one_point();
    return 0;
}
