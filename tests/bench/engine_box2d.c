// Box2D v3 with its defaults and four substeps, on one thread, with sleep off.
#include <box2d/box2d.h>

#include "tests/bench/scenes.h"

typedef struct {
    b2WorldId world;
    LIST(b2BodyId) bodies;
} Engine;

static b2Vec2 narrow(Vec v) {
    return (b2Vec2){(float)v.x, (float)v.y};
}

static void add_fence(const Engine *engine, Vec size, const b2ShapeDef *shape) {
    b2BodyDef def = b2DefaultBodyDef();
    b2BodyId ground = b2CreateBody(engine->world, &def);
    Shape fence = {.kind = SHAPE_BOX, .box = {{-1, -1}, {size.x + 1, size.y + 1}}};
    for (uint32_t i = 0; i < 4; i++) {
        b2Capsule side = {narrow(shape_corner(&fence, i)), narrow(shape_corner(&fence, i + 1)), 1};
        b2CreateCapsuleShape(ground, shape, &side);
    }
}

static void *create(const BenchScene *scene) {
    Engine *engine = memory_zeroed(1, sizeof *engine);
    b2WorldDef world = b2DefaultWorldDef();
    world.gravity = narrow(scene->gravity);
    world.enableSleep = false;
    engine->world = b2CreateWorld(&world);

    b2ShapeDef shape = b2DefaultShapeDef();
    shape.material.friction = (float)scene->friction;
    shape.material.restitution = (float)scene->bounce;
    add_fence(engine, scene->size, &shape);
    list_each (disc, &scene->discs) {
        b2BodyDef def = b2DefaultBodyDef();
        def.type = b2_dynamicBody;
        def.position = narrow(disc->at);
        def.linearVelocity = narrow(disc->velocity);
        def.linearDamping = def.angularDamping = (float)scene->damping;
        b2BodyId body = b2CreateBody(engine->world, &def);
        shape.density = (float)(disc->mass / (PI * square(disc->radius)));
        b2CreateCircleShape(body, &shape, &(b2Circle){.radius = (float)disc->radius});
        list_push(&engine->bodies, body);
    }
    return engine;
}

static void push(void *handle, uint32_t disc, Vec force) {
    b2Body_ApplyForceToCenter(((Engine *)handle)->bodies.items[disc], narrow(force), true);
}

static void step(void *handle) {
    b2World_Step(((Engine *)handle)->world, 1.0F / BENCH_RATE, 4);
}

static void read_disc(void *handle, uint32_t disc, Vec *at, Vec *velocity) {
    b2BodyId body = ((Engine *)handle)->bodies.items[disc];
    *at = (Vec){b2Body_GetPosition(body).x, b2Body_GetPosition(body).y};
    *velocity = (Vec){b2Body_GetLinearVelocity(body).x, b2Body_GetLinearVelocity(body).y};
}

static void destroy(void *handle) {
    Engine *engine = handle;
    b2DestroyWorld(engine->world);
    list_free(&engine->bodies);
    free(engine);
}

const BenchEngine bench_box2d = {"Box2D", create, push, step, read_disc, destroy};
