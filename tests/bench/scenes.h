// The benchmark scenes, described once for every engine. docs/performance.md defines them.
#pragma once

#include "physics/defs.h"

typedef struct {
    const char *name;
    Vec size, gravity;
    Vec origin; // of the peers' coordinates, so that their floats are as fine as in their own runs
    bool is_open;   // it has no edges
    bool may_sleep; // as in Box2D's own run of it
    bool is_pushed; // every tenth body gets a push, drawn anew every 30 ticks
    bool is_still;  // nothing should move, so a move is drift
    bool is_driven; // a motor works on it
    int steps;
    LIST(BodyDef) bodies; // body i is mover i + 1
    LIST(LinkDef) links;
    LIST(WallDef) walls; // of points
    LIST(Compound *) shapes;
    uint32_t random; // xorshift32
} BenchScene;

enum { BENCH_RATE = 60, PUSH_EVERY_BODY = 10, PUSH_EVERY_TICK = 30 };

// `count` is that of the discs in "gas", "pile" and "arena". The other scenes have a size of their
// own. A name that is unknown gives a scene without bodies.
BenchScene bench_scene(const char *name, uint32_t count);
void bench_scene_free(BenchScene *scene);

// Uniform in [0, 1).
double bench_uniform(BenchScene *scene);

// An acceleration, in m/s².
Vec bench_push(BenchScene *scene);

// What an engine must offer to be measured.
typedef struct {
    const char *name;
    void *(*create)(const BenchScene *scene);
    void (*push)(void *engine, uint32_t body, Vec force); // called before every step
    void (*step)(void *engine);
    void (*read)(void *engine, uint32_t body, Pose *pose, Twist *velocity);
    void (*destroy)(void *engine);
} BenchEngine;

extern const BenchEngine bench_jostle, bench_chipmunk, bench_box2d;
