// Runs the standard scenes through Jostle and its peers.
// Usage: bench_engines [SCENE COUNT [alone]]
#include <stdio.h>

#include "physics/grid.h"
#include "tests/bench/engine_jostle.h"
#include "tests/bench/measure.h"

// The engines take turns of this many steps, so that a noisy neighbour slows them all alike.
enum { STEPS_PER_TURN = 60 };

static const BenchEngine *const engines[] = {
    &bench_jostle,
#ifdef HAVE_BOX2D
    &bench_box2d,
#endif
    &bench_chipmunk,
};

typedef struct {
    const BenchEngine *engine;
    void *handle;
    BenchScene scene;
    LIST(Vec) pushes;
    double ms, megabytes;
    double overlap_sum, overlap_count; // sampled after every turn
} Run;

static void take_turn(Run *run, int first_step) {
    double heap = heap_megabytes();
    for (int step = first_step; step < first_step + STEPS_PER_TURN; step++) {
        if (step % PUSH_EVERY_TICK == 0)
            list_each (push, &run->pushes)
                *push = bench_push(&run->scene);
        double start = cpu_ms();
        for (uint32_t i = 0; i < run->pushes.count; i++)
            run->engine->push(run->handle, i * PUSH_EVERY_DISC, run->pushes.items[i]);
        run->engine->step(run->handle);
        run->ms += cpu_ms() - start;
    }
    run->megabytes += heap_megabytes() - heap;
}

static void sample_overlap(Run *run) {
    LIST(Vec) at = {0};
    CircleList circles = {0};
    list_resize(&at, run->scene.discs.count);
    for (uint32_t i = 0; i < at.count; i++) {
        run->engine->read(run->handle, i, &at.items[i], &(Vec){0});
        list_push(&circles, circle_around(at.items[i], run->scene.discs.items[i].radius, i));
    }
    Grid grid = {0};
    PairList pairs = {0};
    grid_build(&grid, &circles);
    search_scalar.pairs(&grid, &pairs);
    for (uint32_t i = 0; i < pairs.count && at.items; i++) {
        Pair pair = pairs.items[i];
        double depth = run->scene.discs.items[pair.a].radius +
                       run->scene.discs.items[pair.b].radius -
                       vec_distance(at.items[pair.a], at.items[pair.b]);
        run->overlap_sum += greater(depth, 0);
        run->overlap_count += depth > 0;
    }
    grid_free(&grid);
    list_free(&pairs);
    list_free(&circles);
    list_free(&at);
}

static void print_run(const Run *run, const Run *ours) {
    double speed = 0, energy = 0, first_energy = 0;
    for (uint32_t i = 0; i < run->scene.discs.count; i++) {
        Vec velocity;
        run->engine->read(run->handle, i, &(Vec){0}, &velocity);
        speed += vec_length(velocity) / run->scene.discs.count;
        energy += vec_length2(velocity);
        first_energy += vec_length2(run->scene.discs.items[i].velocity);
    }
    printf("%-6s %7u  %-9s %8.3f %7.1f %7.1f %11.2f", run->scene.name, run->scene.discs.count,
           run->engine->name, run->ms / run->scene.steps, run->ms / ours->ms, run->megabytes,
           1e3 * run->overlap_sum / greater(run->overlap_count, 1));
    if (first_energy > 0)
        printf("  energy %+.2f%%\n", 100 * (energy / first_energy - 1));
    else
        printf("  mean speed %.2g m/s\n", speed);
}

// Returns Jostle's milliseconds a step.
static double compare(const char *name, uint32_t count, size_t engine_count) {
    Run runs[COUNT_OF(engines)] = {0};
    for (size_t i = 0; i < engine_count; i++) {
        Run *run = &runs[i];
        *run = (Run){.engine = engines[i], .scene = bench_scene(name, count)};
        if (run->scene.pushed)
            list_resize(&run->pushes, count / PUSH_EVERY_DISC);
        double heap = heap_megabytes();
        run->handle = run->engine->create(&run->scene);
        run->megabytes = heap_megabytes() - heap;
    }
    for (int step = 0; step < runs[0].scene.steps; step += STEPS_PER_TURN) {
        for (size_t i = 0; i < engine_count; i++) {
            take_turn(&runs[i], step);
            sample_overlap(&runs[i]);
        }
    }
    for (size_t i = 0; i < engine_count; i++) {
        print_run(&runs[i], &runs[0]);
        runs[i].engine->destroy(runs[i].handle);
        list_free(&runs[i].scene.discs);
        list_free(&runs[i].pushes);
    }
    fflush(stdout);
    return runs[0].ms / runs[0].scene.steps;
}

int main(int argc, char **argv) {
    World *probe = world_create(&(WorldDef)WORLD_DEFAULTS, (WorldOptions){0});
    printf("One thread, nothing asleep, Jostle on its %s path.\n", world_kernel_name(probe));
    world_destroy(probe);
    puts("scene    discs  engine     ms/step  ×Jostle     MB  overlap/mm  at the end");
    if (argc > 2) {
        compare(argv[1], (uint32_t)strtoul(argv[2], NULL, 10), argc > 3 ? 1 : COUNT_OF(engines));
        return 0;
    }
    static const char *const names[] = {"gas", "pile", "arena"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        compare(names[i], 1000, COUNT_OF(engines));
        compare(names[i], 10000, COUNT_OF(engines));
    }
    double large = compare("gas", 100000, COUNT_OF(engines)), small = compare("gas", 10000, 1);
    printf("Ten times the gas costs Jostle %.1f times the step.\n", large / small);
    return 0;
}
