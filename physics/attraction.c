#include "physics/attraction.h"

#include "physics/sleep.h"

// It is taken where the two will be in the middle of the tick. That makes the step the leapfrog,
// whose orbits do not drift.
static Vec midway(const World *world, uint32_t mover) {
    return vec_add_scaled(world->bodies[mover].at, world->bodies[mover].velocity, world->tick / 2);
}

// Inside an attractor it falls off towards the centre, as in a uniform ball.
Vec attraction_on(const World *world, uint32_t mover) {
    Vec sum = {0, 0}, at = midway(world, mover);
    list_each (attractor, &world->attractions) {
        Vec offset = vec_sub(attractor->at, at);
        double distance = greater(vec_length(offset), attractor->radius);
        sum = vec_add_scaled(sum, offset, attractor->strength / (distance * distance * distance));
    }
    return vec_limit(sum, MAX_FORCE);
}

void attraction_begin_tick(World *world) {
    bool moves = false;
    world->attractions.count = 0;
    list_each (id, &world->attractors) {
        uint32_t mover = mover_index(world, *id);
        list_push(&world->attractions,
                  (Attractor){midway(world, mover), world->bodies[mover].radius,
                              world->inputs[mover].parameters->attracts});
        moves |= vec_length(world->bodies[mover].velocity) > CALM_SPEED;
    }
    for (uint32_t mover = 0; mover < world->count && world->attractors.count; mover++) {
        if (moves)
            sleep_wake(world, mover);
        if (!(world->bodies[mover].flags & BODY_ASLEEP))
            world->bodies[mover].flags |= BODY_STALE;
    }
}
