#include "physics/stances.h"

const Stance still_stance = {.cos = 1, .scale = 1, .extent = ABSENT};

static const Hull unit_circle = {.radius = 1, .extent = 1, .depth = 1, .bound = 1};

void stances_begin(World *world) {
    list_resize(&world->stances, world->count);
}

void stance_build(World *world, uint32_t mover) {
    Body *body = &world->bodies[mover];
    const Rigid *rigid = world->rigids[mover];
    const Compound *shape = rigid ? rigid->shape : NULL;
    Spin spin = world->spins[mover];
    Rotation rotation = rotation_of(rigid ? spin.angle : 0);
    Stance *stance = &world->stances.items[mover];
    *stance = (Stance){.cos = (float)rotation.cos,
                       .sin = (float)rotation.sin,
                       .scale = body->radius,
                       .extent = body->radius,
                       .velocity = vec_narrow(body->velocity),
                       .travel = vec_narrow(body->travel),
                       .hulls = &unit_circle,
                       .hull_count = 1,
                       .is_plain = !(rigid && rigid->is_one_way)};
    body->flags |= BODY_HAS_STANCE;
    if (!shape)
        return;
    stance->scale = (float)rigid->scale;
    stance->extent = (float)(shape->extent * rigid->scale);
    stance->omega = (float)rigid->omega_start;
    stance->arm = (float)(shape->core_radius * rigid->scale);
    stance->turn = (float)(spin.omega * world->tick);
    stance->turning = fabsf(stance->turn) * stance->arm;
    stance->hulls = shape->hulls;
    stance->hull_count = shape->pieces.count;
    stance->is_plain &= shape->hulls != NULL;
}
