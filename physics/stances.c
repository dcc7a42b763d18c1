#include "physics/stances.h"

// Enough for a float.
enum { TAYLOR_TERMS = 4 };

static const Hull unit_circle = {
    .radius = 1, .extent = 1, .depth = 1, .bound = 1, .count = 1, .axis = {1, 0}};

INLINE void build(World *world, uint32_t mover, const Rigid *rigid) {
    Body *body = &world->bodies[mover];
    Stance *stance = &world->stances.items[mover];
    body->flags |= BODY_HAS_STANCE;
    stance->velocity = vec_narrow(body->velocity);
    stance->travel = vec_narrow(body->travel);
    stance->bounce = world->colliders[mover].bounce;
    stance->friction = world->colliders[mover].friction;

    Rotation rotation =
        rigid ? rotation_to_terms(world->spins[mover].angle, TAYLOR_TERMS) : (Rotation){1, 0};
    stance->cos = (float)rotation.cos;
    stance->sin = (float)rotation.sin;
    if (rigid && rigid->shape) {
        stance->scale = (float)rigid->scale;
        stance->extent = (float)(rigid->shape->extent * rigid->scale);
        stance->arm = (float)(rigid->shape->core_radius * rigid->scale);
        stance->omega = stance->arm > 0 ? (float)rigid->omega_start : 0;
        stance->turn = (float)(world->spins[mover].omega * world->tick);
        stance->hulls = rigid->shape->hulls;
    } else {
        stance->scale = stance->extent = body->radius;
        stance->omega = stance->turn = stance->arm = 0;
        stance->hulls = &unit_circle;
    }
    if (body->flags & BODY_SENSOR || (rigid && rigid->is_one_way))
        stance->hulls = NULL;
    stance->flags = body->flags;
    stance->is_single = stance->hulls && stance->hulls->count == 1;
}

void stance_build(World *world, uint32_t mover) {
    list_resize(&world->stances, world->count);
    build(world, mover, NULL);
}

CLONED void stances_build(World *world) {
    if (!world->awake_rigid_count)
        return;
    list_resize(&world->stances, world->count);
    for (uint32_t i = 0; i < world->awake.count; i++) {
        uint32_t mover = world->awake.items[i];
        if (mover_rigid(world, mover))
            build(world, mover, &world->rigids[mover]);
    }
}
