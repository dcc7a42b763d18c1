#include "physics/rigid.h"

#include "physics/kept_contacts.h"

// Past this ratio of its radius to its extent, a shape is slender.
#define MAX_STOUTNESS 12

Rigid *rigid_of(World *world, uint32_t mover) {
    if (!mover_rigid(world, mover))
        rigid_define(world, mover, NULL);
    return &world->rigids[mover];
}

void rigid_define(World *world, uint32_t mover, Compound *shape) {
    Body *body = &world->bodies[mover];
    const BodyParameters *parameters = world->inputs[mover].parameters;
    kept_release_of(world, mover);
    if (!world->rigids)
        world->rigids = memory_aligned(world->capacity, sizeof(Rigid));
    Rigid *rigid = &world->rigids[mover];
    if (!(body->flags & BODY_RIGID))
        *rigid = (Rigid){0};
    world->corner_count +=
        (shape ? shape->corner_count : 0) - (rigid->shape ? rigid->shape->corner_count : 0);
    compound_retain(shape);
    compound_release(rigid->shape);
    rigid->shape = shape;
    rigid->scale = shape ? parameters->radius / shape->radius : 1;
    rigid->inverse_inertia = (body->flags & (BODY_SPINS | BODY_FIXED)) == BODY_SPINS
                                 ? 1 / body_inertia(parameters, shape)
                                 : 0;
    rigid->is_one_way = is_set(parameters->one_way.x);
    body->flags = (body->flags & ~(uint32_t)(BODY_COASTS | BODY_SLENDER)) | BODY_RIGID |
                  (shape && shape->radius > MAX_STOUTNESS * shape->extent ? BODY_SLENDER : 0);
}

// Each bit of the area is braked in proportion to its mass, so the torque is μ m g times their mean
// distance from the centre. For a disc that is 2r / 3.
double mover_floor_lever(const World *world, uint32_t mover) {
    const Compound *shape = mover_shape(world, mover);
    const BodyParameters *parameters = world->inputs[mover].parameters;
    return parameters->mass * mover_inverse_inertia(world, mover) * parameters->radius *
           (shape ? shape->mean_radius / shape->radius : 2.0 / 3);
}

static double within_rim_speed(double omega, double radius) {
    return fabs(omega) * radius > MAX_SPEED ? copysign(MAX_SPEED / radius, omega) : omega;
}

// The rim is flown as a mover on a line would be.
void rigid_plan_turn(World *world, uint32_t mover) {
    Rigid *rigid = &world->rigids[mover];
    Spin *spin = &world->spins[mover];
    const ForceTerms *own = &world->terms[mover];
    double radius = world->bodies[mover].radius, alpha = rigid->torque * rigid->inverse_inertia,
           lever = own->floor_static > 0 ? mover_floor_lever(world, mover) * radius : 0;
    rigid->pushed = rigid->torque;
    spin->omega = within_rim_speed(spin->omega, radius);
    rigid->omega_start = spin->omega;
    if (alpha == 0 && (!own->resisted || spin->omega == 0))
        return;
    ForceTerms rim = {.accel = {alpha * radius, 0},
                      .damping = own->damping,
                      .floor = (float)(own->floor * lever),
                      .floor_static = (float)(own->floor_static * lever),
                      .max_speed = (float)MAX_SPEED,
                      .resisted = own->resisted};
    Flight flight = fly(&rim, (Vec){spin->omega * radius, 0}, world->tick);
    double end = flight.velocity.x / radius;
    world->velocities[mover].spin_medium =
        own->resisted ? (float)(end - spin->omega - alpha * world->tick) : 0;
    spin->omega = flight.move.x / (radius * world->tick);
    rigid->omega_change = end - spin->omega;
}

double rigid_finish_turn(World *world, uint32_t mover) {
    Rigid *rigid = &world->rigids[mover];
    Spin *spin = &world->spins[mover];
    double radius = world->bodies[mover].radius, mean = spin->omega;
    spin->angle += mean * world->tick;
    spin->omega = within_rim_speed(mean + rigid->omega_change, radius);
    rigid->omega_change = 0;
    rigid->unswept = 0;
    return greater(fabs(mean), fabs(spin->omega)) * radius;
}

Box mover_extents(const World *world, uint32_t mover) {
    const Compound *shape = mover_shape(world, mover);
    if (!shape)
        return box_around((Vec){0, 0}, world->bodies[mover].radius);
    Rotation rotation = rotation_of(world->spins[mover].angle);
    double scale = world->rigids[mover].scale;
    Vec right = unrotate(rotation, (Vec){1, 0}), up = vec_left(right);
    Box box = {0};
    list_each (piece, &shape->pieces) {
        box.low.x = lesser(box.low.x, -scale * convex_support(piece, vec_scale(right, -1)));
        box.low.y = lesser(box.low.y, -scale * convex_support(piece, vec_scale(up, -1)));
        box.high.x = greater(box.high.x, scale * convex_support(piece, right));
        box.high.y = greater(box.high.y, scale * convex_support(piece, up));
    }
    return box;
}
