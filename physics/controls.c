#include "physics/controls.h"

#include "physics/footing.h"
#include "physics/links.h"
#include "physics/pieces.h"
#include "physics/sleep.h"
#include "physics/zones.h"

// A smaller miss of the wanted speed is let be. Otherwise the mover could never fall asleep.
#define NEAR_ENOUGH 1e-5 // m/s or rad/s

static double mass_of(const World *world, uint32_t mover) {
    return world->inputs[mover].parameters->mass;
}

// The rate of change that makes up a miss in one tick.
static double rate_to_close(const World *world, double miss) {
    return fabs(miss) < NEAR_ENOUGH ? 0 : miss * world->def.rate;
}

static void strike(World *world, uint32_t mover, Vec impulse, Vec at) {
    Body *body = &world->bodies[mover];
    if (body->flags & BODY_FIXED || vec_is_zero(impulse))
        return;
    sleep_wake(world, mover);
    body->velocity =
        vec_limit(vec_add_scaled(body->velocity, impulse, 1 / mass_of(world, mover)), MAX_SPEED);
    mover_set_omega(world, mover,
                    world->spins[mover].omega + vec_cross(vec_sub(at, body->at), impulse) *
                                                    mover_inverse_inertia(world, mover),
                    0);
    body->flags |= BODY_STALE | BODY_MOVED;
}

// Vehicles

// With a turning radius it steers as a car does: not at rest, and the other way in reverse.
static double wanted_omega(const Control *control, double steering, double forward_speed) {
    double most = control->turning_radius > 0 ? clamp(forward_speed / control->turning_radius,
                                                      -control->turn, control->turn)
                                              : control->turn;
    return -steering * most;
}

// The grip acts across the heading of the middle of the tick, so it turns the velocity and does not
// shorten it.
static Wrench drive(const World *world, uint32_t mover, const Control *control, Vec stick,
                    double max_force) {
    const Body *body = &world->bodies[mover];
    Spin spin = world->spins[mover];
    double inverse_inertia = mover_inverse_inertia(world, mover), mass = mass_of(world, mover),
           most_alpha = max_force * body->radius * inverse_inertia,
           wanted =
               wanted_omega(control, stick.x, vec_dot(body->velocity, vec_at_angle(spin.angle))),
           alpha = clamp(rate_to_close(world, wanted - spin.omega), -most_alpha, most_alpha),
           turn = (spin.omega + alpha * world->tick / 2) * world->tick;
    Vec heading = vec_at_angle(spin.angle + turn / 2);
    double slip = vec_cross(vec_at_angle(spin.angle + turn), body->velocity),
           most_grip = control->grip * FLOOR_GRAVITY,
           grip = clamp(rate_to_close(world, -slip), -most_grip, most_grip);
    return (Wrench){
        vec_add_scaled(vec_scale(heading, stick.y * max_force), vec_left(heading), grip * mass),
        inverse_inertia > 0 ? alpha / inverse_inertia : 0};
}

// Walkers

// What is lighter than the walker takes only its share, or a pebble would be shot from underfoot.
static void tread(World *world, uint32_t mover, const Footing *footing, Vec impulse) {
    if (!(footing->side & SEGMENT_BIT))
        strike(
            world, footing->side,
            vec_scale(impulse, -lesser(mass_of(world, footing->side) / mass_of(world, mover), 1)),
            footing->at);
}

static void jump(World *world, uint32_t mover, const Footing *footing, Vec gravity, double height) {
    const Body *body = &world->bodies[mover];
    Vec up = vec_scale(vec_unit(gravity), -1);
    double rising = vec_dot(vec_sub(body->velocity, footing->velocity), up),
           wanted = sqrt(2 * vec_length(gravity) * height);
    Vec impulse = vec_scale(up, greater(wanted - rising, 0) * mass_of(world, mover));
    strike(world, mover, impulse, body->at);
    tread(world, mover, footing, impulse);
}

static Wrench walk(World *world, uint32_t mover, const Control *control, Vec stick,
                   double max_force) {
    zones_refresh(world);
    links_refresh(world);
    const Body *body = &world->bodies[mover];
    Medium medium = zones_medium_at(world, body->at);
    Vec down = vec_is_zero(medium.gravity) ? (Vec){0, -1} : vec_unit(medium.gravity);
    Footing footing;
    bool stands = footing_find(world, mover, down, &footing);
    if (stands && stick.y > 0.5 && control->jump > 0) {
        jump(world, mover, &footing, medium.gravity, control->jump);
        stands = false;
    }
    // It allows for the forces that it can foresee, so it neither creeps down a slope nor lags.
    double mass = mass_of(world, mover), most = stands ? max_force : control->air * max_force;
    Vec along = vec_left(stands ? footing.normal : down),
        relative = stands ? vec_sub(body->velocity, footing.velocity) : body->velocity,
        ambient = vec_add_scaled(vec_add_scaled(medium.gravity, medium.wind, 1 / mass),
                                 body->velocity, -world->inputs[mover].parameters->damping);
    double accel = rate_to_close(world, stick.x * control->speed - vec_dot(relative, along)) -
                   vec_dot(ambient, along);
    Vec force = vec_scale(along, clamp(accel * mass, -most, most));
    if (stands)
        tread(world, mover, &footing, vec_scale(force, world->tick));
    return (Wrench){.force = force};
}

Wrench world_control(World *world, uint32_t id, const Control *control, Vec stick,
                     double max_force) {
    uint32_t mover = mover_index(world, id);
    if (control->type == CONTROL_NONE || world->bodies[mover].flags & BODY_FIXED)
        return (Wrench){0};
    return control->type == CONTROL_VEHICLE ? drive(world, mover, control, stick, max_force)
                                            : walk(world, mover, control, stick, max_force);
}

// Moves

static bool are_within(const World *world, uint32_t a, uint32_t b, double reach) {
    const Body *first = &world->bodies[a], *second = &world->bodies[b];
    if (vec_distance(first->at, second->at) > (double)first->radius + second->radius + reach)
        return false;
    Pose poses[2] = {mover_pose(world, a, 0), mover_pose(world, b, 0)};
    ConvexStore stores[2];
    for (uint32_t i = 0; i < mover_piece_count(world, a); i++) {
        Convex own = mover_piece(world, a, i, &poses[0], &stores[0]);
        for (uint32_t j = 0; j < mover_piece_count(world, b); j++) {
            Convex other = mover_piece(world, b, j, &poses[1], &stores[1]);
            if (convex_separate(&own, &other).separation <= reach)
                return true;
        }
    }
    return false;
}

static void kick(World *world, uint32_t kicker, const Move *move) {
    for (uint32_t mover = 0; mover < world->count; mover++) {
        Vec at = world->bodies[mover].at;
        if (mover != kicker && !(world->bodies[mover].flags & BODY_REMOVED) &&
            are_within(world, kicker, mover, move->reach))
            strike(world, mover,
                   vec_scale(vec_unit(vec_sub(at, world->bodies[kicker].at)), move->impulse), at);
    }
}

bool world_make_move(World *world, uint32_t id, const Control *control, const Move *move, Vec push,
                     uint64_t tick, uint64_t *ready) {
    if (move->type == MOVE_NONE || tick < *ready)
        return false;
    uint32_t mover = mover_index(world, id);
    if (control->type == CONTROL_VEHICLE)
        push = vec_scale(vec_at_angle(world->spins[mover].angle), push.y);
    if (move->type == MOVE_DASH && vec_is_zero(push))
        return false;
    // However short the cooldown, a flood of presses gets one move in a tick.
    *ready = tick + (uint64_t)greater(ceil(move->cooldown * world->def.rate - 1e-6), 1);
    if (move->type == MOVE_KICK)
        kick(world, mover, move);
    else
        strike(world, mover, vec_scale(vec_unit(push), move->impulse), world->bodies[mover].at);
    return true;
}
