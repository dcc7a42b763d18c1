// Runs the standard scenes through Jostle and its peers.
// Usage: bench_engines [SCENE [COUNT [alone]]]
#include <stdio.h>

#include "tests/bench/engine_jostle.h"
#include "tests/bench/measure.h"
#include "tests/bench/quality.h"

// The engines take turns of this many steps, so that a noisy neighbour slows them all alike.
enum { STEPS_PER_TURN = 50 };

// Chipmunk is last, since it sits out the scenes with shapes or links.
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
    Quality quality; // sampled after every turn
} Run;

static void take_turn(Run *run, int first_step) {
    double heap = heap_megabytes();
    for (int step = first_step; step < first_step + STEPS_PER_TURN; step++) {
        for (size_t i = 0; step % PUSH_EVERY_TICK == 0 && i < run->pushes.count; i++)
            run->pushes.items[i] = vec_scale(bench_push(&run->scene),
                                             run->scene.bodies.items[i * PUSH_EVERY_BODY].mass);
        double start = cpu_ms();
        for (uint32_t i = 0; i < run->pushes.count; i++)
            run->engine->push(run->handle, i * PUSH_EVERY_BODY, run->pushes.items[i]);
        run->engine->step(run->handle);
        run->ms += cpu_ms() - start;
    }
    run->megabytes += heap_megabytes() - heap;
    quality_sample(&run->quality, &run->scene, run->engine, run->handle);
}

static void print_run(const Run *run, const Run *ours) {
    const BenchScene *scene = &run->scene;
    const Quality *quality = &run->quality;
    printf("%-13s %6u  %-8s %8.3f %7.2f %6.1f %10.2f", scene->name, scene->bodies.count,
           run->engine->name, run->ms / scene->steps, run->ms / ours->ms, run->megabytes,
           1e3 * quality->overlap_sum / greater(quality->overlap_count, 1));
    if (quality->error_count)
        printf("  links off by %.3f mm", 1e3 * quality->error_sum / quality->error_count);
    if (scene->is_still)
        printf("  drift %.1f mm", 1e3 * quality->drift);
    else if (!scene->is_driven && !scene->is_pushed)
        printf("  energy %+.2f%%",
               100 * (quality->energy - quality->first_energy) / quality->most_kinetic);
    puts("");
}

static void start_run(Run *run, const BenchEngine *engine, BenchScene scene) {
    *run = (Run){.engine = engine, .scene = scene};
    if (scene.is_pushed)
        list_resize(&run->pushes, scene.bodies.count / PUSH_EVERY_BODY);
    double heap = heap_megabytes();
    run->handle = engine->create(&scene);
    run->megabytes = heap_megabytes() - heap;
    quality_sample(&run->quality, &scene, engine, run->handle);
}

// Returns Jostle's milliseconds a step.
static double compare(const char *name, uint32_t count, size_t engine_count) {
    Run runs[COUNT_OF(engines)] = {0};
    for (size_t i = 0; i < engine_count; i++) {
        start_run(&runs[i], engines[i], bench_scene(name, count));
        if (engine_count == COUNT_OF(engines) &&
            (runs[0].scene.shapes.count || runs[0].scene.links.count))
            engine_count--;
    }
    for (int step = 0; step < runs[0].scene.steps; step += STEPS_PER_TURN)
        for (size_t i = 0; i < engine_count; i++)
            take_turn(&runs[i], step);
    for (size_t i = 0; i < engine_count; i++) {
        print_run(&runs[i], &runs[0]);
        runs[i].engine->destroy(runs[i].handle);
        bench_scene_free(&runs[i].scene);
        list_free(&runs[i].pushes);
    }
    fflush(stdout);
    return runs[0].ms / runs[0].scene.steps;
}

static int compare_one(const char *name, uint32_t count, bool is_alone) {
    BenchScene scene = bench_scene(name, count);
    bool exists = scene.bodies.count;
    bench_scene_free(&scene);
    if (exists)
        compare(name, count, is_alone ? 1 : COUNT_OF(engines));
    else
        fprintf(stderr, "bench_engines: there is no scene \"%s\" with bodies\n", name);
    return exists ? 0 : 2;
}

int main(int argc, char **argv) {
    World *probe = world_create(&(WorldDef)WORLD_DEFAULTS, (WorldOptions){0});
    printf("One thread, Jostle on its %s path.\n", world_kernel_name(probe));
    world_destroy(probe);
    puts("scene         bodies  engine    ms/step ×Jostle     MB overlap/mm");
    if (argc > 1)
        return compare_one(argv[1], argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 10) : 10000,
                           argc > 3);
    static const char *const rigid[] = {"tumbler",       "smash",         "spinner",   "joint_grid",
                                        "large_pyramid", "many_pyramids", "warehouse", "scrapheap",
                                        "rope",          "ragdolls",      "cloth"},
                             *const discs[] = {"gas", "pile", "arena"};
    for (size_t i = 0; i < COUNT_OF(rigid); i++)
        compare(rigid[i], 0, COUNT_OF(engines));
    for (size_t i = 0; i < COUNT_OF(discs); i++) {
        compare(discs[i], 1000, COUNT_OF(engines));
        compare(discs[i], 10000, COUNT_OF(engines));
    }
    double large = compare("gas", 100000, COUNT_OF(engines)), small = compare("gas", 10000, 1);
    printf("Ten times the gas costs Jostle %.1f times the step.\n", large / small);
    return 0;
}
