// Box2D v3 with its defaults and four substeps, on one thread.
#include <box2d/box2d.h>
#include <float.h>

#include "tests/bench/scenes.h"

typedef struct {
    b2WorldId world;
    b2BodyId ground;
    Vec origin;
    LIST(b2BodyId) bodies;
} Engine;

static b2Vec2 narrow(Vec v) {
    return (b2Vec2){(float)v.x, (float)v.y};
}

static b2Vec2 position(const Engine *engine, Vec at) {
    return narrow(vec_sub(at, engine->origin));
}

static b2Filter filter_of(Filter filter) {
    return (b2Filter){.categoryBits = filter.layer, .maskBits = filter.hits};
}

static b2ShapeDef shape_of(const BodyDef *body) {
    b2ShapeDef shape = b2DefaultShapeDef();
    shape.material.friction = (float)body->friction;
    shape.material.restitution = (float)body->bounce;
    shape.filter = filter_of(body->filter);
    return shape;
}

static void add_fence(const Engine *engine, Vec size, const b2ShapeDef *shape) {
    Shape fence = {.kind = SHAPE_BOX, .box = {{-1, -1}, {size.x + 1, size.y + 1}}};
    for (uint32_t i = 0; i < 4; i++) {
        b2Capsule side = {narrow(shape_corner(&fence, i)), narrow(shape_corner(&fence, i + 1)), 1};
        b2CreateCapsuleShape(engine->ground, shape, &side);
    }
}

// A wall is one segment, or a loop that is solid from within.
static void add_wall(const Engine *engine, const WallDef *wall, b2ShapeDef shape) {
    uint32_t count = wall->shape.point_count;
    b2Vec2 *points = memory_zeroed(count, sizeof *points);
    for (uint32_t i = 0; i < count; i++)
        points[i] = position(engine, wall->shape.points[i]);
    b2ChainDef chain = b2DefaultChainDef();
    chain.points = points;
    chain.count = (int)count - 1;
    chain.isLoop = true;
    chain.materials = &shape.material;
    chain.materialCount = 1;
    chain.filter = shape.filter = filter_of(wall->filter);
    if (count == 2)
        b2CreateSegmentShape(engine->ground, &shape, &(b2Segment){points[0], points[1]});
    else
        b2CreateChain(engine->ground, &chain);
    free(points);
}

static void add_piece(b2BodyId body, const b2ShapeDef *shape, const Convex *piece, double scale) {
    b2Vec2 points[B2_MAX_POLYGON_VERTICES];
    for (uint32_t i = 0; i < piece->count; i++)
        points[i] = narrow(vec_scale(piece->points[i], scale));
    if (piece->count == 2) {
        b2CreateCapsuleShape(body, shape,
                             &(b2Capsule){points[0], points[1], (float)(piece->radius * scale)});
        return;
    }
    b2Hull hull = b2ComputeHull(points, (int)piece->count);
    b2Polygon polygon = b2MakePolygon(&hull, 0);
    b2CreatePolygonShape(body, shape, &polygon);
}

static void add_body(Engine *engine, const BodyDef *given) {
    b2BodyDef def = b2DefaultBodyDef();
    def.type = given->fixed ? b2_staticBody : b2_dynamicBody;
    def.position = position(engine, given->at);
    def.rotation = (b2Rot){(float)cos(given->angle), (float)sin(given->angle)};
    def.linearVelocity = narrow(given->velocity);
    def.linearDamping = def.angularDamping = (float)given->damping;
    def.motionLocks.angularZ = !given->spin;
    b2BodyId body = b2CreateBody(engine->world, &def);
    b2ShapeDef shape = shape_of(given);
    if (!given->shape)
        b2CreateCircleShape(body, &shape, &(b2Circle){.radius = (float)given->radius});
    else
        list_each (piece, &given->shape->pieces)
            add_piece(body, &shape, piece, given->radius / given->shape->radius);
    if (!given->fixed)
        b2Body_SetMassData(
            body, (b2MassData){
                      .mass = (float)given->mass,
                      .rotationalInertia =
                          given->spin ? (float)body_inertia(&given->parameters, given->shape) : 0});
    list_push(&engine->bodies, body);
}

// Box2D measures a joint from its first body, and Jostle from its second.
static void join(const Engine *engine, const LinkDef *link, b2JointDef *joint) {
    joint->bodyIdA = link->b ? engine->bodies.items[link->b - 1] : engine->ground;
    joint->bodyIdB = engine->bodies.items[link->a - 1];
    joint->localFrameA.p = link->b ? narrow(link->point_b) : position(engine, link->anchor);
    joint->localFrameA.q =
        b2InvMulRot(b2Body_GetRotation(joint->bodyIdA), b2Body_GetRotation(joint->bodyIdB));
    joint->localFrameB.p = narrow(link->point_a);
}

static void add_link(const Engine *engine, const LinkDef *link) {
    if (link->type == LINK_ROD) {
        b2DistanceJointDef rod = b2DefaultDistanceJointDef();
        join(engine, link, &rod.base);
        rod.length = (float)link->length;
        b2CreateDistanceJoint(engine->world, &rod);
        return;
    }
    b2RevoluteJointDef hinge = b2DefaultRevoluteJointDef();
    join(engine, link, &hinge.base);
    if (is_set(link->limits.low)) {
        hinge.enableLimit = true;
        hinge.lowerAngle = (float)link->limits.low;
        hinge.upperAngle = (float)link->limits.high;
    }
    if (is_set(link->motor)) {
        hinge.enableMotor = true;
        hinge.motorSpeed = (float)link->motor;
        hinge.maxMotorTorque = is_set(link->strength) ? (float)link->strength : FLT_MAX;
    }
    b2CreateRevoluteJoint(engine->world, &hinge);
}

static void *create(const BenchScene *scene) {
    Engine *engine = memory_zeroed(1, sizeof *engine);
    b2WorldDef world = b2DefaultWorldDef();
    world.gravity = narrow(scene->gravity);
    world.enableSleep = scene->may_sleep;
    engine->world = b2CreateWorld(&world);
    engine->origin = scene->origin;
    b2BodyDef ground = b2DefaultBodyDef();
    engine->ground = b2CreateBody(engine->world, &ground);

    // In Jostle a wall has the material of what touches it.
    b2ShapeDef shape = shape_of(&scene->bodies.items[scene->bodies.count - 1]);
    shape.filter = b2DefaultFilter();
    if (!scene->is_open)
        add_fence(engine, scene->size, &shape);
    list_each (wall, &scene->walls)
        add_wall(engine, wall, shape);
    list_each (body, &scene->bodies)
        add_body(engine, body);
    list_each (link, &scene->links)
        add_link(engine, link);
    return engine;
}

static void push(void *handle, uint32_t body, Vec force) {
    b2Body_ApplyForceToCenter(((Engine *)handle)->bodies.items[body], narrow(force), true);
}

static void step(void *handle) {
    b2World_Step(((Engine *)handle)->world, 1.0F / BENCH_RATE, 4);
}

static void read_body(void *handle, uint32_t index, Pose *pose, Twist *velocity) {
    const Engine *engine = handle;
    b2BodyId body = engine->bodies.items[index];
    b2Rot rotation = b2Body_GetRotation(body);
    *pose = pose_of(
        vec_add(engine->origin, (Vec){b2Body_GetPosition(body).x, b2Body_GetPosition(body).y}),
        atan2f(rotation.s, rotation.c));
    *velocity = (Twist){{b2Body_GetLinearVelocity(body).x, b2Body_GetLinearVelocity(body).y},
                        b2Body_GetAngularVelocity(body)};
}

static void destroy(void *handle) {
    Engine *engine = handle;
    b2DestroyWorld(engine->world);
    list_free(&engine->bodies);
    free(engine);
}

const BenchEngine bench_box2d = {"Box2D", create, push, step, read_body, destroy};
