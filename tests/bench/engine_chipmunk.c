// Chipmunk with its defaults, and the spatial hash that its manual advises for many equal shapes.
// It runs the scenes of discs alone.
#include <chipmunk/chipmunk.h>

#include "tests/bench/scenes.h"

typedef struct {
    cpSpace *space;
    LIST(cpBody *) bodies;
    LIST(cpShape *) shapes;
} Engine;

// Chipmunk multiplies the two sides' values.
static void add_shape(Engine *engine, cpShape *shape, const BenchScene *scene) {
    cpShapeSetElasticity(shape, sqrt(scene->bodies.items[0].bounce));
    cpShapeSetFriction(shape, sqrt(scene->bodies.items[0].friction));
    list_push(&engine->shapes, cpSpaceAddShape(engine->space, shape));
}

static void *create(const BenchScene *scene) {
    Engine *engine = memory_zeroed(1, sizeof *engine);
    engine->space = cpSpaceNew();
    cpSpaceSetGravity(engine->space, cpv(scene->gravity.x, scene->gravity.y));
    cpSpaceSetDamping(engine->space, exp(-scene->bodies.items[0].damping));
    cpSpaceSetCollisionSlop(engine->space, 0.005); // the default is meant for pixels
    cpSpaceUseSpatialHash(engine->space, 2, (int)scene->bodies.count * 10);

    Shape fence = {.kind = SHAPE_BOX, .box = {{-1, -1}, {scene->size.x + 1, scene->size.y + 1}}};
    for (uint32_t i = 0; i < 4; i++) {
        Vec a = shape_corner(&fence, i), b = shape_corner(&fence, i + 1);
        add_shape(
            engine,
            cpSegmentShapeNew(cpSpaceGetStaticBody(engine->space), cpv(a.x, a.y), cpv(b.x, b.y), 1),
            scene);
    }
    list_each (disc, &scene->bodies) {
        cpBody *body =
            cpBodyNew(disc->mass, cpMomentForCircle(disc->mass, 0, disc->radius, cpvzero));
        cpBodySetPosition(body, cpv(disc->at.x, disc->at.y));
        cpBodySetVelocity(body, cpv(disc->velocity.x, disc->velocity.y));
        list_push(&engine->bodies, cpSpaceAddBody(engine->space, body));
        add_shape(engine, cpCircleShapeNew(body, disc->radius, cpvzero), scene);
    }
    return engine;
}

static void push(void *handle, uint32_t disc, Vec force) {
    cpBodySetForce(((Engine *)handle)->bodies.items[disc], cpv(force.x, force.y));
}

static void step(void *handle) {
    cpSpaceStep(((Engine *)handle)->space, 1.0 / BENCH_RATE);
}

static void read_disc(void *handle, uint32_t disc, Pose *pose, Twist *velocity) {
    const cpBody *body = ((Engine *)handle)->bodies.items[disc];
    *pose = pose_of((Vec){cpBodyGetPosition(body).x, cpBodyGetPosition(body).y}, 0);
    *velocity = (Twist){{cpBodyGetVelocity(body).x, cpBodyGetVelocity(body).y},
                        cpBodyGetAngularVelocity(body)};
}

static void destroy(void *handle) {
    Engine *engine = handle;
    cpSpaceFree(engine->space);
    list_each (shape, &engine->shapes)
        cpShapeFree(*shape);
    list_each (body, &engine->bodies)
        cpBodyFree(*body);
    list_free(&engine->shapes);
    list_free(&engine->bodies);
    free(engine);
}

const BenchEngine bench_chipmunk = {"Chipmunk", create, push, step, read_disc, destroy};
