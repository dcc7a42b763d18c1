// The benchmark scenes, described once for every engine. docs/performance.md defines them.
#pragma once

#include "base/memory.h"
#include "physics/defs.h"

typedef struct {
    Vec at, velocity;
    double radius, mass;
} Disc;

typedef struct {
    const char *name;
    Vec size, gravity;
    double bounce, friction, damping;
    int steps;
    bool pushed; // every tenth disc gets a push, drawn anew every 30 ticks
    LIST(Disc) discs;
    uint32_t random; // xorshift32
} BenchScene;

enum { BENCH_RATE = 60, PUSH_EVERY_DISC = 10, PUSH_EVERY_TICK = 30 };

// "gas", "pile" or "arena". Free `discs` afterwards.
BenchScene bench_scene(const char *name, uint32_t count);

// Uniform in [0, 1).
double bench_uniform(BenchScene *scene);
Vec bench_push(BenchScene *scene);

// What an engine must offer to be measured.
typedef struct {
    const char *name;
    void *(*create)(const BenchScene *scene);
    void (*push)(void *engine, uint32_t disc, Vec force); // called before every step
    void (*step)(void *engine);
    void (*read)(void *engine, uint32_t disc, Vec *at, Vec *velocity);
    void (*destroy)(void *engine);
} BenchEngine;

extern const BenchEngine bench_jostle, bench_chipmunk, bench_box2d;
